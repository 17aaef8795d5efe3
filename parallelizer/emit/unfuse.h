// When neighbouring values are a*b - c and d*e + f, as in complex arithmetic, gcc 12's vectoriser
// fuses their operations even under -ffp-contract=off. These keep it from doing so in a kernel.
#pragma once

#include "schedule/step.h"

// Wraps in BPAR_ROUNDED each product in the kernel's body that could be fused in that way.
void round_paired_products(const Step *step, GPtrArray *body);
// Whether it multiplies complex numbers, where the products cannot be reached.
bool needs_scalar_code(const Step *step);
