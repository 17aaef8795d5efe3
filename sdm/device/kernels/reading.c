// Sums the active cells into readings. A lane has four neighbouring counters, a *quad*.
#include "sdm/device/kernels/pools.h"

// So many rows of a lane are in flight at once.
enum { ROW_FLIGHT = 8 };

// A written cell.
typedef struct {
    GLOBAL const uint64_t *words;
    int64_t count;
    uint32_t slot;
    int32_t mean_weight, light_weight;
} Row;

typedef struct {
    int64_t means[4], lights[4], written, weight;
} Share;

// Of a row of bytes or shorts.
static inline GLOBAL const uint64_t *row_words(const Pools *pools, uint32_t slot)
{
    int64_t index = (int64_t)(slot & MOST_RANK_CELLS) * pools->counters;
    return slot >> TIER_SHIFT ? (GLOBAL const uint64_t *)(pools->shorts + index)
                              : (GLOBAL const uint64_t *)(pools->bytes + index);
}

static inline Row row_of(const Pools *pools, GLOBAL const int32_t *weights, uint32_t slot)
{
    int64_t count = load_counter(pools, slot, COUNT);
    GLOBAL const int32_t *own = weights + CLAMP(count, 0, MOST_NARROW_COUNT) * TOTALS;
    Row row = {row_words(pools, slot), count, slot,
               count > MOST_NARROW_COUNT ? (int32_t)(UNIT_WEIGHT / count) : own[TOTAL_MEAN],
               own[TOTAL_LIGHT]};
    return row;
}

// From the word of a row of bytes or shorts that holds the quad.
static inline int narrow_counter(uint32_t slot, int quad, uint64_t word, int place)
{
    return slot >> TIER_SHIFT ? (int16_t)(word >> 16 * place)
                              : byte_of((uint32_t)(word >> quad % 2 * 32), place);
}

static inline bool is_plain(const Row *row)
{
    return row->slot >> TIER_SHIFT <= 1 && row->count <= MOST_NARROW_COUNT;
}

// All loads come first, and no branch follows them. Past the end, the last row has no weight.
static inline void add_plain_rows(Share *share, SHARED const Row *rows, int count, int quad)
{
    ROLLED
    for (int first = 0; first < count; first += ROW_FLIGHT) {
        uint64_t words[ROW_FLIGHT];
#pragma unroll
        for (int i = 0; i < ROW_FLIGHT; i++) {
            SHARED const Row *row = &rows[MIN(first + i, count - 1)];
            words[i] = row->words[row->slot >> TIER_SHIFT ? quad : quad / 2];
        }
#pragma unroll
        for (int i = 0; i < ROW_FLIGHT; i++) {
            SHARED const Row *row = &rows[MIN(first + i, count - 1)];
            int mask = -(first + i < count), mean = row->mean_weight & mask;
            share->weight += mean;
#pragma unroll
            for (int k = 0; k < 4; k++) {
                int counter = narrow_counter(row->slot, quad, words[i], k);
                share->means[k] += (int64_t)mean * counter;
                share->lights[k] += (int64_t)(row->light_weight & mask) * counter;
            }
        }
    }
}

static inline void add_row(Share *share, const Pools *pools, Row row, int quad)
{
    int64_t counters[4];
#pragma unroll
    for (int k = 0; k < 4; k++)
        counters[k] = load_counter(pools, row.slot, 4 * quad + k);
    share->weight += row.mean_weight;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        share->means[k] += row.count > MOST_NARROW_COUNT ? heavy_term(counters[k], row.count)
                                                         : row.mean_weight * counters[k];
        share->lights[k] += row.light_weight * counters[k];
    }
}

// Plain rows are listed from the front, and the others from the back. The counts run on from one
// list to the next.
typedef struct {
    Row rows[NARROW_LANES];
    uint32_t counts[2];
} Shelf;

static inline void shelve(SHARED Shelf *shelf, const uint32_t *added, Row row)
{
    if (is_plain(&row))
        shelf->rows[fetch_add(&shelf->counts[0], 1) - added[0]] = row;
    else
        shelf->rows[NARROW_LANES - 1 - (fetch_add(&shelf->counts[1], 1) - added[1])] = row;
}

static inline void add_shelf(Share *share, const Pools *pools, SHARED const Shelf *shelf,
                             const uint32_t *added, int quad)
{
    add_plain_rows(share, shelf->rows, (int)(shelf->counts[0] - added[0]), quad);
    ROLLED
    for (uint32_t i = 0; i < shelf->counts[1] - added[1]; i++)
        add_row(share, pools, shelf->rows[NARROW_LANES - 1 - i], quad);
    share->written = shelf->counts[0] + shelf->counts[1];
}

static inline void store_share(const SdmShape *shape, const Share *share, int quad, uint32_t active,
                               GLOBAL int64_t *reading)
{
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int counter = 4 * quad + k;
        reading[TALLY_FIELDS + counter] = share->means[k];
        if (shape->totals > TOTAL_LIGHT)
            reading[TALLY_FIELDS + shape->counters + counter] = share->lights[k];
        if (counter < TALLY_FIELDS)
            reading[counter] = counter == TALLY_ACTIVE    ? active
                               : counter == TALLY_WRITTEN ? share->written
                               : counter == TALLY_WEIGHT  ? share->weight
                                                          : 0;
    }
}

// A query's quads are shared among groups. Each looks up as many cells as it has lanes, and then
// adds those that are written.
KERNEL(NARROW_LANES)
sdm_read(SdmShape shape, GLOBAL const int32_t *weights, FOUND_PARAMETERS,
         GLOBAL const uint32_t *slots, POOL_PARAMETERS, GLOBAL int64_t *readings)
{
    GROUP_VARIABLE Shelf shelf;
    Pools pools = POOLS;
    int query = this_group() / shape.parts;
    int quad = this_group() % shape.parts * NARROW_LANES + this_lane();
    uint32_t active = counts[query], first = 0, added[2] = {0, 0};
    Share share = {{0, 0, 0, 0}, {0, 0, 0, 0}, 0, 0};
    if (this_lane() < 2)
        shelf.counts[this_lane()] = 0;
    do {
        uint32_t k = first + this_lane(), slot = k < active ? slots[cells[starts[query] + k]] : 0;
        synchronise();
        if (slot)
            shelve(&shelf, added, row_of(&pools, weights, slot));
        synchronise();
        if (4 * quad < shape.counters)
            add_shelf(&share, &pools, &shelf, added, quad);
        added[0] = shelf.counts[0];
        added[1] = shelf.counts[1];
    } while ((first += NARROW_LANES) < active);
    if (4 * quad < shape.counters)
        store_share(&shape, &share, quad, active, readings + reading_start(&shape, query));
}

// A group turns a reading into a raw read.
KERNEL(NARROW_LANES)
sdm_scale(SdmShape shape, GLOBAL const int64_t *readings, GLOBAL float *raw)
{
    GLOBAL const int64_t *total =
        total_of(&shape, readings + reading_start(&shape, this_group()), shape.totals - 1);
    double scale = raw_scale(shape.is_compressed, total[COUNT]);
    FOR_LANES (i, shape.sums, NARROW_LANES)
        raw[this_group() * shape.sums + i] = (float)((double)total[FIRST_SUM + i] * scale);
}
