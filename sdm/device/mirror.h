// A model's cells on a device. Either side's may be the newer, and they move only when they must.
#pragma once

#include "gpu/queue.h"
#include "sdm/model/cells.h"

typedef struct {
    Gpu *gpu;
    Cells *cells;
    GpuBuffer slots, pools[TIERS], used;
    uint32_t rows[TIERS]; // what `used` holds
    enum { HOST_IS_NEWER, BOTH_ARE_EQUAL, DEVICE_IS_NEWER } news;
} Mirror;

// Room for every cell at its first width, and for what else the memory needs.
void sdm_mirror_init(Mirror *mirror, Gpu *gpu, Cells *cells, double other_bytes);
// Before a kernel uses the cells.
void sdm_mirror_refresh(Mirror *mirror);
// After a kernel has taken rows. Waits for it, and extends the pools to hold them.
bool sdm_mirror_make_room(Mirror *mirror, GError **error);
// Brings the host's cells up to date, and takes it that they will change.
bool sdm_mirror_lend(Mirror *mirror, GError **error);
