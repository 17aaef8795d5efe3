// Compiles kernels for NVIDIA's devices. Call it from one thread at a time.
#pragma once

#include "common/error.h"

// Prefers the newest release that a driver for CUDA `major` can run the code of.
bool gpu_nvrtc_load(int major, GError **error);

// Returns machine code for an architecture such as 90, or NULL. Unless `log` is NULL, it gets all
// that the compiler says, with each kernel's use of registers.
GBytes *gpu_nvrtc_compile(const char *source, int architecture, char **log, GError **error);
