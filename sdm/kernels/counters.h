// Writing to the active cells, and reading them. Cells lie at random, so the time goes on waiting
// for memory: both loops ask for slots, and then for rows, well before they need them.
#pragma once

#include "sdm/kernels/kernels.h"
#include "sdm/kernels/vector.h"
#include "sdm/model/reading.h"

enum { SLOTS_AHEAD = 80, BYTES_AHEAD = 8192 };

// A place in the active cells of a whole batch.
typedef struct {
    const uint32_t *cell, *end;
    int rows_ahead;
} Walk;

// Into the second cache, for which a core can have more requests in flight.
INLINE void prefetch_row(const Cells *cells, uint32_t slot)
{
    const char *row = slot_row(cells, slot);
    int bytes = cells->counters << slot_tier(slot);
    for (int offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch(row + offset, 0, 2);
}

INLINE Walk walk_start(const Cells *cells, const Batch *active)
{
    Walk walk = {active->items + active->starts[0], active->items + active->starts[active->count],
                 1 + BYTES_AHEAD / cells->counters / 2};
    for (int i = 0; i < MIN(SLOTS_AHEAD, walk.end - walk.cell); i++)
        __builtin_prefetch(&cells->slots[walk.cell[i]]);
    for (int i = 0; i < MIN(walk.rows_ahead, walk.end - walk.cell); i++)
        prefetch_row(cells, cells->slots[walk.cell[i]]);
    return walk;
}

// Also gives the slot whose row is to be prefetched now.
INLINE uint32_t walk_next(const Cells *cells, Walk *walk, uint32_t *later)
{
    long left = walk->end - walk->cell;
    if (left > SLOTS_AHEAD)
        __builtin_prefetch(&cells->slots[walk->cell[SLOTS_AHEAD]]);
    *later = left > walk->rows_ahead ? cells->slots[walk->cell[walk->rows_ahead]] : 0;
    return *walk->cell++;
}

// ---- Writing ----

// What one write adds to each of its cells.
typedef struct {
    int16_t *unit; // for a weight of 1
    uint32_t weight;
    int counters, tier;   // the narrowest that holds the weighted numbers
    int64_t *rooms;       // for them in each tier
    bool is_ready[TIERS]; // most writes meet only one
} Addends;

static void encode(const Model *model, List value, int16_t *restrict unit)
{
    const Geometry *geometry = &model->geometry;
    uint64_t signature = signature_of(geometry->parameters.seed, value);
    for (int check = 0; check < FIRST_SUM; check++)
        unit[check] = (int16_t)signature_sign(signature, check);
    unit[COUNT] = 1;
    int16_t *sums = unit + FIRST_SUM;
    int rows = geometry->counters - FIRST_SUM;
    if (!geometry->is_compressed) {
        for (int i = 0; i < rows; i++)
            sums[i] = (int16_t)-(i < geometry->length);
        for (int i = 0; i < value.count; i++)
            sums[value.items[i]] = 1;
        return;
    }
    for (int first = 0; first < rows; first += SHORTS) {
        Shorts part = {0};
        for (int i = 0; i < value.count; i++)
            part += widen_bytes(model->matrix.by_column + (size_t)value.items[i] * rows + first);
        *(Shorts *)(sums + first) = part;
    }
}

static int narrowest_tier(const int16_t *unit, int counters, uint32_t weight)
{
    int16_t highest = 0, lowest = 0;
    for (int i = 0; i < counters; i++) {
        highest = (int16_t)MAX(highest, unit[i]);
        lowest = (int16_t)MIN(lowest, unit[i]);
    }
    int64_t magnitude = (int64_t)MAX(highest, -lowest) * weight;
    return (magnitude > INT8_MAX) + (magnitude > INT16_MAX) + (magnitude > INT32_MAX);
}

#define WEIGH(type)                                                                                \
    for (int i = 0; i < counters; i++)                                                             \
    ((type *)room)[i] = (type)(unit[i] * (type)weight)

INLINE const void *addends_in(Addends *addends, int tier)
{
    const int16_t *unit = addends->unit;
    int counters = addends->counters;
    uint32_t weight = addends->weight;
    void *room = addends->rooms + tier * counters;
    if (addends->is_ready[tier])
        return room;
    addends->is_ready[tier] = true;
    if (tier == 0)
        WEIGH(int8_t);
    else if (tier == 1)
        WEIGH(int16_t);
    else if (tier == 2)
        WEIGH(int32_t);
    else
        WEIGH(int64_t);
    return room;
}

// A sum has overflowed if its sign differs from those of both its terms. That is rare, so the row
// is changed at once, and changed back if need be.
#define ADD_OR_RETURN(type)                                                                        \
    do {                                                                                           \
        typedef VECTOR_OF(type, LANES) Part;                                                       \
        Part *sums = row, flips = {0};                                                             \
        const Part *terms = addends_in(addends, tier);                                             \
        for (int i = 0; i < parts; i++) {                                                          \
            Part old = sums[i], term = terms[i], sum = old + term;                                 \
            flips |= (sum ^ old) & (sum ^ term);                                                   \
            sums[i] = sum;                                                                         \
        }                                                                                          \
        VECTOR_OF(uint64_t, LANES) words = (__typeof__(words))flips;                               \
        uint64_t signs = (UINT64_MAX / (type)UINT64_MAX) << (8 * sizeof(type) - 1);                \
        if (!((words[0] | words[1] | words[2] | words[3]) & signs))                                \
            return true;                                                                           \
        for (int i = 0; i < parts; i++)                                                            \
            sums[i] -= terms[i];                                                                   \
    } while (0)

// False, with the row unchanged, if the sums would not fit.
INLINE bool add_in_place(void *row, int tier, Addends *addends)
{
    int parts = (addends->counters / LANES) << tier;
    if (tier < addends->tier)
        return false;
    if (tier == 0)
        ADD_OR_RETURN(uint8_t);
    else if (tier == 1)
        ADD_OR_RETURN(uint16_t);
    else if (tier == 2)
        ADD_OR_RETURN(uint32_t);
    else
        ADD_OR_RETURN(uint64_t);
    return false;
}

INLINE void add_to_cell(Cells *cells, uint32_t cell, Addends *addends)
{
    uint32_t slot = cells->slots[cell];
    if (addends->tier <= cells->first_tier) {
        // Whether a cell is new cannot be predicted, so this has no branch.
        uint32_t *used = &cells->pools[cells->first_tier].used, is_new = slot == 0;
        slot |= -is_new & ((uint32_t)cells->first_tier << TIER_SHIFT | *used);
        *used += is_new;
        cells->slots[cell] = slot;
    }
    if (!add_in_place(slot_row(cells, slot), slot_tier(slot), addends))
        sdm_cells_add(cells, cell, addends_in(addends, TIERS - 1));
}

static void write_values(Model *model, const Batch *active, const Batch *values,
                         const uint32_t *weights, const Scratch *scratch)
{
    Cells *cells = &model->cells;
    int counters = cells->counters;
    int16_t *unit = (int16_t *)(scratch->wide + TIERS * counters);
    Walk walk = walk_start(cells, active);
    for (int i = 0; i < active->count; i++) {
        int count = batch_list(active, i).count;
        if (count == 0)
            continue;
        uint32_t weight = weights ? weights[i] : 1;
        encode(model, batch_list(values, i), unit);
        Addends addends = {unit, weight, counters, narrowest_tier(unit, counters, weight),
                           .rooms = scratch->wide};
        for (int k = 0; k < count; k++) {
            uint32_t later, cell = walk_next(cells, &walk, &later);
            prefetch_row(cells, later);
            add_to_cell(cells, cell, &addends);
        }
    }
}

// ---- Reading ----

// Rows of 8 bits are first summed in 32, which hold this many at the greatest weight.
enum { NARROW_ROWS = INT32_MAX / (UNIT_WEIGHT * 128) };

typedef struct {
    int counters, totals;
    const int32_t (*weights)[TOTALS];
    int32_t *narrow; // [totals][counters]
    int narrow_rows;
    int64_t *wide;
} Reader;

INLINE void flush_narrow(Reader *reader, int64_t *restrict totals)
{
    int32_t *restrict narrow = reader->narrow;
    for (int i = 0, count = reader->totals * reader->counters; i < count; i++) {
        totals[i] += narrow[i];
        narrow[i] = 0;
    }
    reader->narrow_rows = 0;
}

// A burst of prefetches would stall the additions, so a later row's go between them.
INLINE void add_narrow(int32_t *restrict sums, const int8_t *restrict row, int counters,
                       int32_t weight, const char *later)
{
    for (int first = 0; first < counters; first += LANES) {
        if (later)
            __builtin_prefetch(later + first, 0, 2);
        for (int lane = 0; lane < LANES; lane += PART_BYTES)
            add_weighted(sums + first + lane, row + first + lane, weight);
    }
}

static void add_wide(const Reader *reader, const void *row, int tier, int64_t *reading)
{
    int counters = reader->counters;
    int64_t *restrict wide = reader->wide, *restrict sums = reading + TALLY_FIELDS;
    sdm_counters_widen(row, tier, counters, wide);
    int64_t count = wide[COUNT];
    const int32_t *weights = reader->weights[CLAMP(count, 0, MOST_NARROW_COUNT)];
    bool is_heavy = count > MOST_NARROW_COUNT;
    reading[TALLY_WEIGHT] += is_heavy ? UNIT_WEIGHT / count : weights[TOTAL_MEAN];
    for (int i = 0; is_heavy && i < counters; i++)
        sums[i] += heavy_term(wide[i], count);
    for (int total = is_heavy; total < reader->totals; total++)
        for (int i = 0; i < counters; i++)
            sums[total * counters + i] += weights[total] * wide[i];
}

INLINE void add_row(Reader *reader, const Cells *cells, uint32_t slot, uint32_t later,
                    int64_t *reading)
{
    if (slot == 0 || slot_tier(slot | later) > 0)
        prefetch_row(cells, later);
    if (slot == 0)
        return;
    const int8_t *row = slot_row(cells, slot);
    reading[TALLY_WRITTEN]++;
    if (slot_tier(slot) > 0) {
        add_wide(reader, row, slot_tier(slot), reading);
        return;
    }
    const int32_t *weights = reader->weights[row[COUNT] & MOST_NARROW_COUNT];
    int counters = reader->counters;
    reading[TALLY_WEIGHT] += weights[TOTAL_MEAN];
    add_narrow(reader->narrow, row, counters, weights[TOTAL_MEAN], slot_row(cells, later));
    if (reader->totals > 1)
        add_narrow(reader->narrow + counters, row, counters, weights[1], NULL);
    if (++reader->narrow_rows == NARROW_ROWS)
        flush_narrow(reader, reading + TALLY_FIELDS);
}

static void read_cells(const Model *model, const Batch *active, int totals, const Scratch *scratch,
                       int64_t *readings)
{
    const Cells *cells = &model->cells;
    int counters = cells->counters, size = reading_size(&model->geometry, totals);
    Reader reader = {counters, totals, model->weights,
                     .narrow = memset(scratch->wide, 0, counters * sizeof(int64_t)),
                     .wide = scratch->wide + counters};
    Walk walk = walk_start(cells, active);
    for (int i = 0; i < active->count; i++) {
        int64_t *reading = memset(readings + (size_t)i * size, 0, size * sizeof *readings);
        int count = batch_list(active, i).count;
        reading[TALLY_ACTIVE] = count;
        for (int k = 0; k < count; k++) {
            uint32_t later, cell = walk_next(cells, &walk, &later);
            add_row(&reader, cells, cells->slots[cell], later, reading);
        }
        flush_narrow(&reader, reading + TALLY_FIELDS);
    }
}
