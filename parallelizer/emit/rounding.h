// gcc 12's vectoriser changes how two things round. When neighbouring values are a*b - c and
// d*e + f, as in complex arithmetic, it fuses their operations even under -ffp-contract=off. And
// outside loops, it drops the rounding of a double to a float that becomes a double again. These
// keep it from doing either in a kernel.
#pragma once

#include "schedule/step.h"

// Wraps in BPAR_ROUNDED each product in the kernel's body that could be fused in that way.
void round_paired_products(const Step *step, GPtrArray *body);
// The attributes of the step's kernel, which turn off what else would go wrong.
const char *kernel_attributes(const Step *step);
