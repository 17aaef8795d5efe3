// A loop such as `for (k = 1; k <= most; k++)` ends at most + 1, which overflows if INT_MAX stands
// for "no limit". Only a loop that can be left early may be given that.
#pragma once

#include "nest/tree.h"

// Keeps the ends of such loops within their counters' types.
void clamp_limits(Nest *nest);
