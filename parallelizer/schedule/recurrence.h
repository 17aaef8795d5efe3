// Lockstep for loops whose iterations do depend on each other.
#pragma once

#include "schedule/step.h"

// Gives the style LOOP_WAVEFRONT to a loop around one that is a recurrence too, as in Gauss-Seidel,
// if its rows are independent when each stays a few iterations behind the one before.
void try_wavefront(Step *step, Node *loop);
// For a loop like that of a triangular solve: the inner loop, running up to the counter, whose
// iterations need nothing from the iterations of the outer loop beyond them. NULL if there is none.
Node *independent_prefix(Step *step, const Node *loop);
