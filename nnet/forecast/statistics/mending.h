// Takes one-off events out of a history, so that models do not learn them.
#pragma once

#include "forecast/statistics/basics.h"

// Flattens lone spikes, and moves what came before a lasting jump to the level after it. Each is
// judged on the values less their seasonal part. Returns whether any value changed.
bool mend(double *values, const double *seasonal, long count, long period);
