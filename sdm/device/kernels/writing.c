// Writes to the active cells.
//
// Several writes of a batch may meet in a cell. So the visits to each cell are first linked, and
// one group then adds them all. No counter needs an atomic operation, and none can overflow.
#include "sdm/device/kernels/pools.h"

// What a write of weight 1 adds to one of the design's own sums.
static inline int encode_sum(const SdmShape *shape, GLOBAL const int8_t *by_column, Ones value,
                             int sum)
{
    if (!shape->is_compressed)
        return sum >= shape->length ? 0 : has_one(value, sum) ? 1 : -1;
    int total = 0, rows = shape->counters - FIRST_SUM;
    for (int i = 0; i < value.count; i++)
        total += by_column[(int64_t)value.items[i] * rows + sum];
    return total;
}

// A group for each write encodes its value, and links its visits. `heads` has for each cell 1 + the
// index of its last visit, and is all zero between writes.
KERNEL(NARROW_LANES)
sdm_encode(SdmShape shape, GLOBAL const uint32_t *values, GLOBAL const int8_t *by_column,
           GLOBAL int16_t *units, GLOBAL uint32_t *heads, GLOBAL Visit *visits, FOUND_PARAMETERS)
{
    int query = this_group();
    Ones value = ones_of(values, shape.queries, query);
    FOR_LANES (i, shape.counters, NARROW_LANES) {
        int unit = 1;
        if ((uint32_t)i < CHECKS)
            unit = signature_sign(signature_from(shape.seed, sum_terms(shape.seed, value)), i);
        else if (i >= FIRST_SUM)
            unit = encode_sum(&shape, by_column, value, i - FIRST_SUM);
        units[query * shape.counters + i] = (int16_t)unit;
    }
    for (uint32_t k = this_lane(); k < counts[query]; k += NARROW_LANES) {
        uint32_t index = starts[query] + k;
        Visit visit = {(uint32_t)query, exchange(heads + cells[index], index + 1), 0, 0};
        visits[index] = visit;
    }
}

typedef struct {
    GLOBAL const int16_t *units;
    GLOBAL const uint32_t *weights; // null if all are 1
    GLOBAL Visit *visits;
} Writes;

// A counter once a visit and all earlier ones to its cell are added. Only a forged store could
// wrap.
static inline int64_t new_counter(const Pools *pools, const Writes *writes, uint32_t slot,
                                  uint32_t index, int counter)
{
    uint64_t sum = load_counter(pools, slot, counter);
    for (uint32_t link = index + 1; link; link = writes->visits[link - 1].earlier) {
        uint32_t query = writes->visits[link - 1].query;
        int64_t weight = writes->weights ? writes->weights[query] : 1;
        sum += writes->units[query * pools->counters + counter] * weight;
    }
    return (int64_t)sum;
}

// The narrowest that holds this lane's share of a cell's new counters.
static inline uint32_t needed_tier(const Pools *pools, const Writes *writes, uint32_t slot,
                                   uint32_t index)
{
    uint64_t bits = 0;
    FOR_LANES (i, pools->counters, NARROW_LANES) {
        int64_t counter = new_counter(pools, writes, slot, index, i);
        bits |= counter < 0 ? ~counter : counter;
    }
    return (bits >> 7 != 0) + (bits >> 15 != 0) + (bits >> 31 != 0);
}

// Gives a new row to each cell that has none, or too narrow a one. `used` may pass a pool's end:
// the host extends the pools before sdm_add.
KERNEL(NARROW_LANES)
sdm_place(SdmShape shape, GLOBAL const int16_t *units, GLOBAL const uint32_t *weights,
          GLOBAL const uint32_t *heads, GLOBAL Visit *visits, FOUND_PARAMETERS,
          GLOBAL const uint32_t *slots, POOL_PARAMETERS, GLOBAL uint32_t *used)
{
    GROUP_VARIABLE uint32_t widest;
    Pools pools = POOLS;
    Writes writes = {units, weights, visits};
    int query = this_group() / shape.parts;
    for (uint32_t k = this_group() % shape.parts; k < counts[query]; k += shape.parts) {
        uint32_t index = starts[query] + k, slot = slots[cells[index]];
        bool is_last = heads[cells[index]] == index + 1;
        if (this_lane() == 0)
            widest = slot ? slot >> TIER_SHIFT : shape.first_tier;
        synchronise();
        uint32_t tier = is_last ? needed_tier(&pools, &writes, slot, index) : 0;
        if (tier > 0)
            fetch_max(&widest, tier);
        synchronise();
        if (is_last && this_lane() == 0) {
            bool stays = slot && widest == slot >> TIER_SHIFT;
            visits[index].old_slot = slot;
            visits[index].new_slot =
                stays ? slot : widest << TIER_SHIFT | fetch_add(used + widest, 1);
        }
    }
}

KERNEL(NARROW_LANES)
sdm_add(SdmShape shape, GLOBAL const int16_t *units, GLOBAL const uint32_t *weights,
        GLOBAL uint32_t *heads, GLOBAL Visit *visits, FOUND_PARAMETERS, GLOBAL uint32_t *slots,
        POOL_PARAMETERS)
{
    Pools pools = POOLS;
    Writes writes = {units, weights, visits};
    int query = this_group() / shape.parts;
    for (uint32_t k = this_group() % shape.parts; k < counts[query]; k += shape.parts) {
        uint32_t index = starts[query] + k;
        uint32_t old_slot = visits[index].old_slot, new_slot = visits[index].new_slot;
        if (!new_slot)
            continue;
        FOR_LANES (i, shape.counters, NARROW_LANES)
            store_counter(&pools, new_slot, i, new_counter(&pools, &writes, old_slot, index, i));
        if (this_lane() == 0) {
            slots[cells[index]] = new_slot;
            heads[cells[index]] = 0;
        }
    }
}
