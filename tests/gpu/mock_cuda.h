// A libcuda.so.1 that runs no kernel. It keeps memory on the host, ends the process when a call
// breaks a rule of cuda.h, and fails on demand.
#pragma once

#include "gpu/drivers/cuda_api.h"

#include <glib.h>

typedef struct {
    // Unless this is NULL, the first call of a function that is not in it fails, and joins it.
    GHashTable *failed;
    const char *failure; // that function; no more fail until this is cleared

    int contexts, objects; // that are current, and that are yet to be freed
    int retained;          // the last device whose context was
    size_t longest_fill;
    unsigned groups, lanes;
    int shape;          // the last launch's first argument, taken for an int,
    CudaAddress buffer; // and its second
} MockCuda;

enum { MOCK_DEVICES = 2, MOCK_BYTES = 64 << 20, MOCK_VERSION = 13000 };

extern MockCuda mock_cuda;
