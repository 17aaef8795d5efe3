#include "sdm/model/cells.h"

#include "common/memory.h"

#include <bpar/job.h>

#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

// Fresh pages are zero. Cells are met in random order, so huge pages save most misses of the TLB.
static void *grow_pages(void *pages, size_t old_bytes, size_t bytes)
{
    pages = pages ? mremap(pages, old_bytes, bytes, MREMAP_MAYMOVE)
                  : mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        bpar_fatal("out of memory for %zu bytes of cells", bytes);
    madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

static size_t slot_bytes(const Cells *cells)
{
    return (cells->count + 1) * sizeof *cells->slots;
}

void sdm_cells_init(Cells *cells, const Geometry *geometry, long count, double room)
{
    *cells = (Cells){count, geometry->counters, geometry->first_tier, .room = room};
    cells->slots = grow_pages(NULL, 0, slot_bytes(cells));
    for (int tier = 0; tier < TIERS; tier++)
        cells->pools[tier].used = 1;
    sdm_cells_reserve(cells, 0, 0); // so that slot 0 has an address
}

void sdm_cells_clear(Cells *cells)
{
    if (cells->slots)
        munmap(cells->slots, slot_bytes(cells));
    for (int tier = 0; tier < TIERS; tier++)
        if (cells->pools[tier].rows)
            munmap(cells->pools[tier].rows, cells->pools[tier].capacity);
}

// Says so before the kernel would kill the process without a word.
static void check_room(const Cells *cells)
{
    double taken = 0;
    for (int tier = 0; tier < TIERS; tier++)
        taken += (double)(((size_t)cells->pools[tier].used * cells->counters) << tier);
    if (taken > cells->room)
        bpar_fatal("the cells have outgrown this rank's %.1f GB of memory; use more nodes",
                   cells->room / 1e9);
}

void sdm_cells_reserve(Cells *cells, int tier, long rows)
{
    Pool *pool = &cells->pools[tier];
    size_t needed = ((size_t)MIN(pool->used + rows, cells->count + 1) * cells->counters) << tier;
    if (needed <= pool->capacity)
        return;
    check_room(cells);
    size_t capacity = round_up((long)(needed + needed / 8), HUGE_PAGE);
    pool->rows = grow_pages(pool->rows, pool->capacity, capacity);
    pool->capacity = capacity;
}

#define WIDEN(type)                                                                                \
    for (int i = 0; i < count; i++) {                                                              \
        type counter;                                                                              \
        memcpy(&counter, (const char *)row + i * sizeof counter, sizeof counter);                  \
        wide[i] = (int64_t)counter;                                                                \
    }

#define NARROW(type)                                                                               \
    for (int i = 0; i < count; i++)                                                                \
    ((type *)row)[i] = (type)wide[i]

void sdm_counters_widen(const void *row, int tier, int count, int64_t *wide)
{
    if (tier == 0)
        WIDEN(int8_t)
    else if (tier == 1)
        WIDEN(int16_t)
    else if (tier == 2)
        WIDEN(int32_t)
    else
        WIDEN(int64_t)
}

static void narrow(const int64_t *wide, int count, int tier, void *row)
{
    if (tier == 0)
        NARROW(int8_t);
    else if (tier == 1)
        NARROW(int16_t);
    else if (tier == 2)
        NARROW(int32_t);
    else
        NARROW(int64_t);
}

// Fills `sums` with a part of the cell plus the addends. Returns the union of their magnitudes.
static uint64_t add_part(const Cells *cells, uint32_t slot, int first, const int64_t *addends,
                         int64_t *sums)
{
    int tier = slot_tier(slot);
    uint64_t bits = 0;
    sdm_counters_widen((char *)slot_row(cells, slot) + (first << tier), tier, LANES, sums);
    for (int i = 0; i < LANES; i++) {
        // Only a forged store could make this wrap.
        sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)addends[first + i]);
        bits |= sums[i] < 0 ? ~sums[i] : sums[i];
    }
    return bits;
}

void sdm_cells_add(Cells *cells, uint32_t cell, const int64_t *addends)
{
    uint32_t old = cells->slots[cell];
    int64_t sums[LANES];
    uint64_t bits = 0;
    for (int first = 0; first < cells->counters; first += LANES)
        bits |= add_part(cells, old, first, addends, sums);
    int tier = old ? slot_tier(old) : cells->first_tier;
    while (tier < TIERS - 1 && bits >> ((8 << tier) - 1))
        tier++;
    if (!old || tier != slot_tier(old)) {
        sdm_cells_reserve(cells, tier, 1);
        cells->slots[cell] = slot_take(cells, tier);
    }
    char *row = slot_row(cells, cells->slots[cell]);
    for (int first = 0; first < cells->counters; first += LANES) {
        add_part(cells, old, first, addends, sums);
        narrow(sums, LANES, tier, row + (first << tier));
    }
}
