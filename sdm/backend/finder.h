// Finds the active cells of a batch of addresses on the CPU.
#pragma once

#include "sdm/kernels/kernels.h"

// Grows when it must, and is never cleared.
typedef struct {
    void *data;
    size_t bytes;
} Buffer;

// In a call, where no scan limits them. Fewer would leave ranks waiting for each other more.
enum { MOST_ADDRESSES = 1024 };

typedef struct {
    uint32_t starts[MOST_ADDRESSES + 1];
    Buffer cells, hits, layout, sums[2], prefixes;
    int most_ones;     // that the sums have room for
    long most_subsets; // of so many ones
} Finder;

// The result is the finder's, until its next call.
Batch sdm_find_cells(Finder *finder, const Kernels *kernels, const Model *model,
                     const Batch *addresses);
void sdm_finder_clear(Finder *finder);
