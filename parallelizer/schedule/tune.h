// Reshapes a step's loops for speed inside one rank.
#pragma once

#include "schedule/step.h"

// Sets step->tuned, unless it is set.
void tune_step(Step *step);
// Whether the tuned step is much faster than the source even on one rank.
bool gains_from_tuning(const Step *step);
