// Activation by a scan, a tile of cells and a batch of addresses at a time. Both scans are
// bit-sliced: Kanerva's has a cell in each bit of a vector, and Jaeckel's an address.
#pragma once

#include "sdm/kernels/kernels.h"
#include "sdm/kernels/vector.h"

// ---- Kanerva ----
//
// A cell's address lies at distance ones(query) + length - score from the query, where
// score = 2 * (shared ones) + zeros(address). So only the planes at the query's ones are read,
// and they are summed by a tree of full adders (Harley and Seal), at two instructions a plane.
//
// Dense queries go in groups that share this work. Positions are classed by which members have a 1
// there, and one running count goes through the classes in the order of a Gray code. A member
// subtracts the count when its bit comes on, and adds it when it goes off. So a group of four reads
// each plane once, where its members alone would read two planes for each position.

enum { SCORE_DIGITS = WEIGHT_PLANES + 1, TREE_DIGITS = 4 };

// A number for each cell of a column, which is one vector of each plane. Lowest digit first.
typedef struct {
    Words digits[SCORE_DIGITS];
} Counts;

// The planes to add. A lone query asks memory for a later one with each.
typedef struct {
    const char *column;
    const uint32_t *offsets, *ahead; // the second may be NULL
} Source;

INLINE Words load_plane(Source source, int index)
{
    if (source.ahead)
        __builtin_prefetch(source.column + source.ahead[index], 0, 2);
    return *(const Words *)(source.column + source.offsets[index]);
}

// Each of these three returns the carry out of the digits that it adds to.
INLINE Words add_2_planes(Words *digits, Source source, int first)
{
    Words plane = load_plane(source, first);
    return add_bits(&digits[0], plane, load_plane(source, first + 1));
}

INLINE Words add_8_planes(Words *digits, Source source, int first)
{
    Words fours[2];
    for (int half = 0; half < 2; half++) {
        Words twos = add_2_planes(digits, source, first + 4 * half);
        fours[half] =
            add_bits(&digits[1], twos, add_2_planes(digits, source, first + 4 * half + 2));
    }
    return add_bits(&digits[2], fours[0], fours[1]);
}

INLINE Words add_16_planes(Words *digits, Source source, int first)
{
    Words eights = add_8_planes(digits, source, first);
    return add_bits(&digits[3], eights, add_8_planes(digits, source, first + 8));
}

// Adds each plane twice.
INLINE void add_planes(Counts *counts, int digit_count, const char *column, List offsets,
                       const uint32_t *ahead)
{
    for (int i = 0; i < offsets.count; i += SCAN_STEP) {
        Source source = {column, offsets.items + i, ahead ? ahead + i : NULL};
        Words carry = add_16_planes(counts->digits + 1, source, 0);
#pragma GCC unroll 32
        for (int digit = 1 + TREE_DIGITS; digit < digit_count; digit++) {
            Words old = counts->digits[digit];
            counts->digits[digit] = old ^ carry;
            carry &= old;
        }
    }
}

// Adds or subtracts even counts, modulo 2^digit_count.
INLINE void add_counts(Counts *sum, const Counts *term, int digit_count, bool subtracts)
{
    Words carry = {0};
#pragma GCC unroll 32
    for (int digit = 1; digit < digit_count; digit++)
        carry = subtracts ? subtract_bits(&sum->digits[digit], carry, term->digits[digit])
                          : add_bits(&sum->digits[digit], carry, term->digits[digit]);
}

INLINE void load_zeros(Counts *counts, int digit_count, const char *column, int length)
{
    const char *zeros = column + (length + 1) * sizeof(Plane);
#pragma GCC unroll 32
    for (int digit = 0; digit < digit_count; digit++)
        counts->digits[digit] =
            digit < WEIGHT_PLANES ? *(const Words *)(zeros + digit * sizeof(Plane)) : (Words){0};
}

INLINE void score_group(Counts *scores, int digit_count, const char *column, const Batch *classes)
{
    Counts running = {0};
    for (int step = 1; step <= SCAN_CLASSES; step++) {
        add_planes(&running, digit_count, column, batch_list(classes, step - 1), NULL);
        int member = step < SCAN_CLASSES ? __builtin_ctz(step + 1) : SCAN_GROUP - 1;
        if (gray_code(step) >> member & 1)
            add_counts(&scores[member], &running, digit_count, false);
        else
            add_counts(&scores[member], &running, digit_count, true);
    }
}

INLINE Words at_least(const Counts *counts, int digit_count, int least)
{
    Words enough = ~(Words){0};
#pragma GCC unroll 32
    for (int digit = 0; digit < digit_count; digit++) {
        uint64_t may_be_zero = (uint64_t)(least >> digit & 1) - 1;
        enough =
            (enough & counts->digits[digit]) | (may_be_zero & (enough | counts->digits[digit]));
    }
    return enough;
}

typedef struct {
    const Model *model;
    const Queries *queries;
    const char *planes; // of the first cell
    long first_cell;
    Hit *hits; // the next
} Column;

INLINE void collect_hits(Column *column, int query, const Counts *score, int digit_count)
{
    const Geometry *geometry = &column->model->geometry;
    int ones = batch_list(column->queries->addresses, query).count;
    Words active =
        at_least(score, digit_count, geometry->length + ones - geometry->parameters.radius);
    for (unsigned words = used_words(active); words; words &= words - 1) {
        int i = __builtin_ctz(words);
        for (uint64_t bits = active[i]; bits; bits &= bits - 1) {
            long cell = column->first_cell + i * 64 + __builtin_ctzll(bits);
            *column->hits = (Hit){(uint32_t)cell, query};
            column->hits += cell < column->model->cells.count;
        }
    }
}

INLINE void scan_alone(Column *column, int query, int digit_count, const uint32_t *ahead)
{
    Counts score;
    load_zeros(&score, digit_count, column->planes, column->model->geometry.length);
    add_planes(&score, digit_count, column->planes, batch_list(&column->queries->offsets, query),
               ahead);
    collect_hits(column, query, &score, digit_count);
}

INLINE void scan_group(Column *column, int first, int digit_count)
{
    const Queries *queries = column->queries;
    Counts scores[SCAN_GROUP];
    for (int member = 0; member < SCAN_GROUP; member++)
        load_zeros(&scores[member], digit_count, column->planes, column->model->geometry.length);
    Batch classes = batch_slice(&queries->offsets, first / SCAN_GROUP * SCAN_CLASSES, SCAN_CLASSES);
    score_group(scores, digit_count, column->planes, &classes);
    for (int query = first; query < MIN(first + SCAN_GROUP, queries->addresses->count); query++)
        collect_hits(column, query, &scores[query - first], digit_count);
}

// Each query asks for its share of the next tile.
INLINE long scan_planes(const Model *model, const Queries *queries, long tile, int digit_count,
                        Hit *hits)
{
    int length = model->geometry.length, planes = length + EXTRA_PLANES;
    int count = queries->addresses->count, step = queries->are_grouped ? SCAN_GROUP : 1;
    int turns = (count + step - 1) / step;
    const Plane *own = model->selectors.planes + tile * planes, *next = own + planes;
    Column column = {model, queries, .hits = hits};
    for (int turn = 0; turn < turns; turn++) {
        for (int plane = count == 1 ? length : turn; plane <= length + digit_count; plane += turns)
            __builtin_prefetch(next + plane, 0, 2);
        for (int word = 0; word < TILE_CELLS / 64; word += WORDS) {
            column.planes = (const char *)(own->words + word);
            column.first_cell = tile * TILE_CELLS + word * 64;
            if (queries->are_grouped)
                scan_group(&column, turn * SCAN_GROUP, digit_count);
            else if (queries->ahead && word == 0)
                scan_alone(&column, turn, digit_count, queries->ahead);
            else
                scan_alone(&column, turn, digit_count, NULL);
        }
    }
    return column.hits - hits;
}

// ---- Jaeckel ----

static long scan_masks(const Model *model, const Queries *queries, long tile, Hit *hits)
{
    int bits = model->geometry.parameters.mask_bits;
    long count = 0, end = MIN((tile + 1) * TILE_CELLS, model->cells.count);
    for (long cell = tile * TILE_CELLS; cell < end; cell++) {
        const uint16_t *mask = model->selectors.masks + cell * bits;
        QuerySet matching = queries->having[mask[0]];
        for (int k = 1; k < bits; k++)
            matching &= queries->having[mask[k]];
        if (!(matching[0] | matching[1] | matching[2] | matching[3]))
            continue;
        for (int word = 0; word < MOST_QUERIES / 64; word++)
            for (uint64_t rest = matching[word]; rest; rest &= rest - 1)
                hits[count++] = (Hit){(uint32_t)cell, word * 64 + __builtin_ctzll(rest)};
    }
    return count;
}

static long scan_tile(const Model *model, const Queries *queries, long tile, Hit *hits)
{
    // A constant number of digits keeps them in registers.
    enum { FEW_DIGITS = 11 };
    if (model->geometry.activation == ACTIVATE_MASKS)
        return scan_masks(model, queries, tile, hits);
    if (2 * model->geometry.length < 1 << FEW_DIGITS)
        return scan_planes(model, queries, tile, FEW_DIGITS, hits);
    return scan_planes(model, queries, tile, SCORE_DIGITS, hits);
}
