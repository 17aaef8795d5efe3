// Finds a sequence that repeats exactly.
#pragma once

#include "forecast/statistics/basics.h"

// The period with which the newest values repeat, for longer than chance would have them; or 0.
// Values may be missing.
long repeats_find(Values values);
