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

enum { SCORE_DIGITS = WEIGHT_PLANES + 1, TREE_DIGITS = 5 };

INLINE Words add_2_planes(Words *digits, const char *column, const uint32_t *offsets)
{
    return add_bits(&digits[0], *(const Words *)(column + offsets[0]),
                    *(const Words *)(column + offsets[1]));
}

INLINE Words add_8_planes(Words *digits, const char *column, const uint32_t *offsets)
{
    Words fours[2];
    for (int half = 0; half < 2; half++) {
        Words first = add_2_planes(digits, column, offsets + 4 * half);
        Words second = add_2_planes(digits, column, offsets + 4 * half + 2);
        fours[half] = add_bits(&digits[1], first, second);
    }
    return add_bits(&digits[2], fours[0], fours[1]);
}

// Each of these returns the carry out of the digits that it adds to.
INLINE Words add_32_planes(Words *digits, const char *column, const uint32_t *offsets)
{
    Words sixteens[2];
    for (int half = 0; half < 2; half++) {
        Words first = add_8_planes(digits, column, offsets + 16 * half);
        Words second = add_8_planes(digits, column, offsets + 16 * half + 8);
        sixteens[half] = add_bits(&digits[3], first, second);
    }
    return add_bits(&digits[4], sixteens[0], sixteens[1]);
}

// The cells of a column, one vector of each plane, whose score is `least` or more.
INLINE Words score_column(const char *column, int length, List offsets, int digit_count, int least)
{
    const char *zeros = column + (length + 1) * sizeof(Plane);
    Words digits[SCORE_DIGITS], enough = ~(Words){0};
#pragma GCC unroll 32
    for (int digit = 0; digit < digit_count; digit++)
        digits[digit] =
            digit < WEIGHT_PLANES ? *(const Words *)(zeros + digit * sizeof(Plane)) : (Words){0};
    for (int i = 0; i < offsets.count; i += SCAN_STEP) {
        Words carry = add_32_planes(digits + 1, column, offsets.items + i);
#pragma GCC unroll 32
        for (int digit = 1 + TREE_DIGITS; digit < digit_count; digit++) {
            Words old = digits[digit];
            digits[digit] = old ^ carry;
            carry &= old;
        }
    }
#pragma GCC unroll 32
    for (int digit = 0; digit < digit_count; digit++) {
        uint64_t may_be_zero = (uint64_t)(least >> digit & 1) - 1;
        enough = (enough & digits[digit]) | (may_be_zero & (enough | digits[digit]));
    }
    return enough;
}

// Asks for this query's share of the next tile. A lone query needs only its own planes.
INLINE void prefetch_planes(const Plane *next, int planes, const Queries *queries, int query)
{
    int count = queries->offsets.count;
    if (count == 1) {
        List offsets = batch_list(&queries->offsets, 0);
        for (int i = 0; i < offsets.count; i++)
            __builtin_prefetch((const char *)next + offsets.items[i], 0, 2);
    }
    int first = count == 1 ? planes - EXTRA_PLANES : query;
    for (int plane = first; plane < planes; plane += count)
        __builtin_prefetch(next + plane, 0, 2);
}

INLINE long scan_planes(const Model *model, const Queries *queries, long tile, int digit_count,
                        Hit *hits)
{
    int length = model->geometry.length, planes = length + EXTRA_PLANES;
    const Plane *own = model->selectors.planes + tile * planes;
    long count = 0;
    for (int query = 0; query < queries->offsets.count; query++) {
        List offsets = batch_list(&queries->offsets, query);
        int least = length + batch_list(queries->addresses, query).count -
                    model->geometry.parameters.radius;
        prefetch_planes(own + planes, planes, queries, query);
        for (int word = 0; word < TILE_CELLS / 64; word += WORDS) {
            Words active = score_column((const char *)(own->words + word), length, offsets,
                                        digit_count, least);
            if (!any_bit(active))
                continue;
            for (int i = 0; i < WORDS; i++)
                for (uint64_t bits = active[i]; bits; bits &= bits - 1) {
                    long cell = tile * TILE_CELLS + (word + i) * 64 + __builtin_ctzll(bits);
                    hits[count] = (Hit){(uint32_t)cell, query};
                    count += cell < model->cells.count;
                }
        }
    }
    return count;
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
