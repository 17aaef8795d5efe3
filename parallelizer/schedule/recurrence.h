// Lockstep for loops whose iterations do depend on each other.
#pragma once

#include "schedule/step.h"

// For a loop around one that is a recurrence too, as in Gauss-Seidel: how many iterations each row
// must stay behind the one before it for the rows to be independent. 0 if no small lag will do.
int wavefront_skew(Step *step, const Node *loop);
// For a loop like that of a triangular solve: the inner loop, running up to the counter, whose
// iterations need nothing from the iterations of the outer loop beyond them. NULL if there is none.
Node *independent_prefix(Step *step, const Node *loop);
