// The slots and pools of model/cells.h. Neighbouring lanes move neighbouring counters of a row.
#pragma once

#include "sdm/device/kernels/lists.h"

typedef struct {
    GLOBAL int8_t *bytes;
    GLOBAL int16_t *shorts;
    GLOBAL int32_t *words;
    GLOBAL int64_t *longs;
    int counters;
} Pools;

#define POOL_PARAMETERS                                                                            \
    GLOBAL int8_t *bytes, GLOBAL int16_t *shorts, GLOBAL int32_t *words, GLOBAL int64_t *longs
#define POOLS {bytes, shorts, words, longs, shape.counters}

static inline int64_t load_counter(const Pools *pools, uint32_t slot, int counter)
{
    int64_t index = (int64_t)(slot & MOST_RANK_CELLS) * pools->counters + counter;
    uint32_t tier = slot >> TIER_SHIFT;
    if (tier == 0)
        return slot ? pools->bytes[index] : 0;
    return tier == 1 ? pools->shorts[index] : tier == 2 ? pools->words[index] : pools->longs[index];
}

static inline void store_counter(const Pools *pools, uint32_t slot, int counter, int64_t value)
{
    int64_t index = (int64_t)(slot & MOST_RANK_CELLS) * pools->counters + counter;
    uint32_t tier = slot >> TIER_SHIFT;
    if (tier == 0)
        pools->bytes[index] = (int8_t)value;
    else if (tier == 1)
        pools->shorts[index] = (int16_t)value;
    else if (tier == 2)
        pools->words[index] = (int32_t)value;
    else
        pools->longs[index] = value;
}
