#include "sdm/device/mirror.h"

static size_t slot_bytes(const Mirror *mirror)
{
    return mirror->cells->count * sizeof(uint32_t);
}

static size_t row_bytes(const Mirror *mirror, int tier)
{
    return (size_t)mirror->cells->counters << tier;
}

void sdm_mirror_init(Mirror *mirror, Gpu *gpu, Cells *cells, double other_bytes)
{
    *mirror = (Mirror){gpu, cells, .news = HOST_IS_NEWER};
    size_t pool_bytes = (cells->count + 1) * row_bytes(mirror, cells->first_tier);
    gpu_require(gpu, (double)(pool_bytes + slot_bytes(mirror)) + other_bytes);
    gpu_reserve(gpu, &mirror->pools[cells->first_tier], pool_bytes);
}

// Row 0 is never used.
static size_t written_bytes(const Mirror *mirror, int tier)
{
    return (mirror->rows[tier] - 1) * row_bytes(mirror, tier);
}

void sdm_mirror_refresh(Mirror *mirror)
{
    if (mirror->news != HOST_IS_NEWER)
        return;
    bool is_empty = true;
    for (int tier = 0; tier < TIERS; tier++) {
        const Pool *pool = &mirror->cells->pools[tier];
        size_t row = row_bytes(mirror, tier);
        if ((mirror->rows[tier] = pool->used) == 1)
            continue;
        gpu_reserve(mirror->gpu, &mirror->pools[tier], pool->used * row);
        gpu_upload(mirror->gpu, &mirror->pools[tier], row, pool->rows + row,
                   written_bytes(mirror, tier));
        is_empty = false;
    }
    if (is_empty)
        gpu_put_zeros(mirror->gpu, &mirror->slots, slot_bytes(mirror));
    else
        gpu_put(mirror->gpu, &mirror->slots, mirror->cells->slots, slot_bytes(mirror));
    gpu_put(mirror->gpu, &mirror->used, mirror->rows, sizeof mirror->rows);
    mirror->news = BOTH_ARE_EQUAL;
}

bool sdm_mirror_make_room(Mirror *mirror, GError **error)
{
    mirror->news = DEVICE_IS_NEWER;
    gpu_download(mirror->gpu, mirror->rows, &mirror->used, 0, sizeof mirror->rows);
    if (!gpu_wait(mirror->gpu, error))
        return false;
    bool has_grown = false;
    for (int tier = 0; tier < TIERS; tier++) {
        size_t bytes = mirror->rows[tier] > 1 ? mirror->rows[tier] * row_bytes(mirror, tier) : 0;
        has_grown |= bytes > mirror->pools[tier].bytes;
        gpu_extend(mirror->gpu, &mirror->pools[tier], bytes);
    }
    return !has_grown || gpu_wait(mirror->gpu, error);
}

static void fetch_cells(Mirror *mirror)
{
    Cells *cells = mirror->cells;
    for (int tier = 0; tier < TIERS; tier++) {
        Pool *pool = &cells->pools[tier];
        size_t row = row_bytes(mirror, tier);
        if ((pool->used = mirror->rows[tier]) == 1)
            continue;
        sdm_cells_reserve(cells, tier, 0);
        gpu_download(mirror->gpu, pool->rows + row, &mirror->pools[tier], row,
                     written_bytes(mirror, tier));
    }
    gpu_download(mirror->gpu, cells->slots, &mirror->slots, 0, slot_bytes(mirror));
}

bool sdm_mirror_lend(Mirror *mirror, GError **error)
{
    if (!gpu_wait(mirror->gpu, error))
        return false;
    if (mirror->news == DEVICE_IS_NEWER)
        fetch_cells(mirror);
    mirror->news = HOST_IS_NEWER;
    return gpu_wait(mirror->gpu, error);
}
