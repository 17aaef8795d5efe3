// Finds the cycles that a series has.
#pragma once

#include "forecast/statistics/seasons.h"

// Those of the `expected` periods that show, which end with a 0, and then any others, strongest
// first. No value is missing. Adds their part of each value to `seasonal`.
Cycles periods_find(Values values, const long *expected, double *seasonal);
