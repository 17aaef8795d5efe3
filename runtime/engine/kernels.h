// The program's kernels, which every rank numbers alike.
#pragma once

#include <bpar/generated.h>

#include "stats/profile.h"

// Kernels that are registered later, by a library that the host loads, are never launched.
void bpar_kernels_close(void);
int bpar_kernel_count(void);
const bpar_kernel *bpar_kernel_at(int number);
// -1 if it is not registered.
int bpar_kernel_number(const bpar_kernel *kernel);

// Charges the time from now on to a kernel's region, or to BPAR_NO_KERNEL. The numbers after the
// kernels' are those of timed loops, whose places are known already.
static inline void bpar_charge_to(int number)
{
    if (bpar_profiling)
        bpar_profile_charge_to(number, number < 0 || number >= bpar_kernel_count()
                                           ? NULL
                                           : bpar_kernel_at(number)->place);
}
