// Finds the active cells of a batch of addresses on a device, and leaves them there.
#pragma once

#include "gpu/queue.h"
#include "sdm/device/launch.h"
#include "sdm/model/model.h"

typedef struct {
    Gpu *gpu;
    const Model *model;
    GpuBuffer selectors, binomials, having, addresses;
    int binomial_columns;

    // The last batch's cells, as kernels/lists.h describes them, and the host's copies.
    GpuBuffer starts, counts, cells;
    uint32_t *host_starts, *host_counts;
    uint32_t most_count;
} Search;

void sdm_search_init(Search *search, Gpu *gpu, const Model *model, int batch);
void sdm_search_clear(Search *search);
// Waits for the result.
bool sdm_search(Search *search, SdmShape shape, const Batch *addresses, GError **error);

// In the form that the kernels read.
void sdm_put_batch(Gpu *gpu, GpuBuffer *buffer, const Batch *batch);
// Among how many groups to share each query's items, so that a small batch too fills a device.
int sdm_share_out(int queries, double items);
