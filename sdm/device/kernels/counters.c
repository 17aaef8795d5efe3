// Writing to the active cells, and reading them. The slots and pools are those of model/cells.h,
// and neighbouring lanes move neighbouring counters of a row.
//
// Several writes of a batch may meet in a cell. So the visits to each cell are first linked, and
// one group then adds them all. No counter needs an atomic operation, and none can overflow.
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

// ---- Writing ----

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

// ---- Reading ----

enum { READ_SLICES = WIDE_LANES / LANES };

// One counter's share of a reading.
typedef struct {
    int64_t mean, light, written, weight;
} Share;

static inline void add_row(Share *share, GLOBAL const int32_t *weights, int64_t counter,
                           int64_t count)
{
    GLOBAL const int32_t *own = weights + CLAMP(count, 0, MOST_NARROW_COUNT) * TOTALS;
    bool is_heavy = count > MOST_NARROW_COUNT;
    share->mean += is_heavy ? heavy_term(counter, count) : own[TOTAL_MEAN] * counter;
    share->light += own[TOTAL_LIGHT] * counter;
    share->written++;
    share->weight += is_heavy ? UNIT_WEIGHT / count : own[TOTAL_MEAN];
}

static inline Share gather_slices(SHARED const Share *shares)
{
    Share all = {0, 0, 0, 0};
    ROLLED
    for (int lane = this_lane(); lane < WIDE_LANES; lane += LANES) {
        all.mean += shares[lane].mean;
        all.light += shares[lane].light;
        all.written += shares[lane].written;
        all.weight += shares[lane].weight;
    }
    return all;
}

// A group for each LANES counters of a query. Its slices take the active cells in turn.
KERNEL(WIDE_LANES)
sdm_read(SdmShape shape, GLOBAL const int32_t *weights, FOUND_PARAMETERS,
         GLOBAL const uint32_t *slots, POOL_PARAMETERS, GLOBAL int64_t *readings)
{
    GROUP_VARIABLE Share shares[WIDE_LANES];
    Pools pools = POOLS;
    int query = this_group() / shape.parts;
    int counter = this_group() % shape.parts * LANES + this_lane() % LANES;
    Share share = {0, 0, 0, 0};
    for (uint32_t k = this_lane() / LANES; k < counts[query]; k += READ_SLICES) {
        uint32_t slot = slots[cells[starts[query] + k]];
        if (slot)
            add_row(&share, weights, load_counter(&pools, slot, counter),
                    load_counter(&pools, slot, COUNT));
    }
    shares[this_lane()] = share;
    synchronise();
    if (this_lane() >= LANES)
        return;
    share = gather_slices(shares);
    GLOBAL int64_t *reading = readings + query * (TALLY_FIELDS + shape.totals * shape.counters);
    reading[TALLY_FIELDS + counter] = share.mean;
    if (shape.totals > TOTAL_LIGHT)
        reading[TALLY_FIELDS + shape.counters + counter] = share.light;
    if (counter < TALLY_FIELDS)
        reading[counter] = counter == TALLY_ACTIVE    ? counts[query]
                           : counter == TALLY_WRITTEN ? share.written
                           : counter == TALLY_WEIGHT  ? share.weight
                                                      : 0;
}
