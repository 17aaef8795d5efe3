// Finds the cycles that a series has.
#pragma once

#include "forecast/statistics/seasons.h"

// Those of the `expected` periods that show, which end with a 0, and then any others, strongest
// first. No value is missing.
Cycles periods_find(Values values, const long *expected);

// The period with which the newest values repeat exactly, for longer than chance would have them;
// or 0. Values may be missing.
long periods_find_repeat(Values values);
