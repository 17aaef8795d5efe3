// Batches of vectors, their active cells and their readings, as the kernels see them.
#pragma once

#include "gpu/dialect.h"
#include "sdm/device/launch.h"
#include "sdm/model/model.h"

typedef struct {
    GLOBAL const uint32_t *items;
    int count;
} Ones;

// A batch of vectors is queries + 1 starts, and then the positions from the first start on.
static inline Ones ones_of(GLOBAL const uint32_t *batch, int queries, int query)
{
    Ones ones = {batch + queries + 1 + (batch[query] - batch[0]),
                 (int)(batch[query + 1] - batch[query])};
    return ones;
}

// Query q has counts[q] active cells, from cells[starts[q]] on. Those that have no room before the
// next start are only counted, and the host then searches again.
#define ACTIVE_PARAMETERS                                                                          \
    GLOBAL const uint32_t *starts, GLOBAL uint32_t *counts, GLOBAL uint32_t *cells
#define ACTIVE starts, counts, cells
// The same, once the search has ended.
#define FOUND_PARAMETERS                                                                           \
    GLOBAL const uint32_t *starts, GLOBAL const uint32_t *counts, GLOBAL const uint32_t *cells

static inline void activate_cell(ACTIVE_PARAMETERS, int query, uint32_t cell)
{
    uint32_t place = fetch_add(counts + query, 1);
    if (place < starts[query + 1] - starts[query])
        cells[starts[query] + place] = cell;
}

static inline int reading_start(const SdmShape *shape, int query)
{
    return query * (TALLY_FIELDS + shape->totals * shape->counters);
}

static inline GLOBAL const int64_t *total_of(const SdmShape *shape, GLOBAL const int64_t *reading,
                                             int total)
{
    return reading + TALLY_FIELDS + total * shape->counters;
}

static inline uint64_t position_term(uint64_t seed, uint32_t position)
{
    return draw(draw(seed, STREAM_SIGNATURES), position);
}

static inline uint64_t sum_terms(uint64_t seed, Ones ones)
{
    uint64_t sum = 0;
    ROLLED
    for (int i = 0; i < ones.count; i++)
        sum += position_term(seed, ones.items[i]);
    return sum;
}

// The positions ascend.
static inline bool has_one(Ones ones, uint32_t position)
{
    int low = 0;
    for (int high = ones.count; low < high;) {
        int middle = (low + high) / 2;
        if (ones.items[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < ones.count && ones.items[low] == position;
}
