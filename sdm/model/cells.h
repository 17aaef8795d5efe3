// One rank's counters.
//
// A cell takes no room until it is written. Then it gets a row in the pool of the narrowest *tier*,
// and moves to a wider one whenever a sum would not fit. So counters are exact, whatever is
// written.
#pragma once

#include "sdm/model/geometry.h"

enum { TIERS = 4, TIER_SHIFT = 30, MOST_RANK_CELLS = (1 << TIER_SHIFT) - 1 };

// Rows of signed counters that are 1 << tier bytes wide. Row 0 is never used, and rows from `used`
// on are zero.
typedef struct {
    char *rows;
    uint32_t used;
    size_t capacity; // in bytes
} Pool;

typedef struct {
    long count;
    int counters, first_tier;
    uint32_t *slots; // for each cell tier << TIER_SHIFT | row, or 0 if it was never written
    Pool pools[TIERS];
    double room; // bytes that the pools may take
} Cells;

void sdm_cells_init(Cells *cells, const Geometry *geometry, long count, double room);
void sdm_cells_clear(Cells *cells);

// Makes room for that many more rows, which may move the pool.
void sdm_cells_reserve(Cells *cells, int tier, long rows);
// Adds a number to each of a cell's counters, and widens the cell if it must.
void sdm_cells_add(Cells *cells, uint32_t cell, const int64_t *addends);

// Copies counters of a tier, at any alignment.
void sdm_counters_widen(const void *row, int tier, int count, int64_t *wide);

static inline int slot_tier(uint32_t slot)
{
    return (int)(slot >> TIER_SHIFT);
}

static inline void *slot_row(const Cells *cells, uint32_t slot)
{
    int tier = slot_tier(slot);
    return cells->pools[tier].rows + (((size_t)(slot & MOST_RANK_CELLS) * cells->counters) << tier);
}

// The row must have been reserved.
static inline uint32_t slot_take(Cells *cells, int tier)
{
    return (uint32_t)tier << TIER_SHIFT | cells->pools[tier].used++;
}
