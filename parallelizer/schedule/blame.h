// Puts into words the conflict that keeps a loop serial.
#pragma once

#include "schedule/step.h"

// Leaves the step's obstacle, and returns false.
bool refuse_conflict(Step *step, const Conflict *conflict);
