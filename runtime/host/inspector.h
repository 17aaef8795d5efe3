// Inspectors: the range of an indirect subscript, for each slice of a step's axis 0.
#pragma once

#include "host/draft.h"

// Narrows one span of the draft's last touch, which is access `number` of `step`, if the indices
// can be read now and that is worth its time. Otherwise the span stays as wide as it was given.
void bpar_inspect(bpar_draft *draft, const bpar_step *step, int number, int dim);
