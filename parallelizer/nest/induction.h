// Gives variables that only ever move by a fixed amount in a loop, as in *p++ or a[k++], their
// value as a formula of the loop's counter.
#pragma once

#include "nest/tree.h"

// Returns whether it found any. Propagation then removes the increments, and may reveal that an
// outer loop moves the variable by a fixed amount too.
bool close_inductions(Nest *nest);
