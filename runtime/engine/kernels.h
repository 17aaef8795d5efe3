// The program's kernels, which every rank numbers alike.
#pragma once

#include <bpar/generated.h>

// Kernels that are registered later, by a library that the host loads, are never launched.
void bpar_kernels_close(void);
int bpar_kernel_count(void);
const bpar_kernel *bpar_kernel_at(int number);
// -1 if it is not registered.
int bpar_kernel_number(const bpar_kernel *kernel);
