// Updates that keep the largest, or the smallest, in one integer element may run in any order.
#pragma once

#include "schedule/step.h"

// Where a body is all such updates and ends in a loop of them, moves the loop to the front, where
// lanes may be able to share it. Returns whether anything moved; the step then needs a new model.
bool advance_inner_loops(const Step *step);
