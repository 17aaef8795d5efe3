// Inspectors: the range of an indirect subscript, for each slice of a step's axis 0.
#pragma once

#include "host/draft.h"

// Narrows one span of the draft's last touch, which is access `number` of `step`, if the indices
// can be read now and that is worth its time. Otherwise the span stays as wide as it was given.
// If `strays` is not NULL, it is a copy of that span. The few indices that lie far from their
// neighbours may then be left to it, and the result is true.
bool bpar_inspect(bpar_draft *draft, const bpar_step *step, int number, int dim, bpar_span *strays);
