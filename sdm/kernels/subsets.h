// Activation without a scan: goes through the C(ones, K) subsets of an address's ones.
//
// The sums of terms are built for subsets of 1, 2, .. ones, ordered by their last one. Those that
// a later one can extend are then a prefix of the list, so each step is a plain vector addition.
#pragma once

#include "sdm/kernels/kernels.h"
#include "sdm/kernels/vector.h"

// Appends the cells of those sums that, with the term, fall in this rank's range. Few do, so they
// are tested 64 at a time, which may read past the end.
INLINE uint32_t *keep_cells(const Subsets *subsets, const uint64_t *sums, long count, uint64_t term,
                            uint32_t *cells)
{
    uint64_t span = subsets->span, masks = subsets->masks;
    for (long first = 0; first < count; first += 64) {
        uint64_t kept = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 64; i += WORDS)
            kept |= are_below(sums + first + i, term, span) << i;
        kept &= UINT64_MAX >> MAX(first + 64 - count, 0);
        for (; kept; kept &= kept - 1) {
            unsigned __int128 fraction = sums[first + __builtin_ctzll(kept)] + term;
            *cells++ = (uint32_t)(fraction * masks >> 64);
        }
    }
    return cells;
}

// On entry prefixes[i] of the `shorter` sums use only ones before i + size - 1. On exit the same
// holds for the `longer` ones, with size + 1.
static void extend_sums(const uint64_t *terms, const uint32_t *ones, int choices, long *prefixes,
                        const uint64_t *shorter, uint64_t *longer)
{
    long count = 0;
    for (int choice = 0; choice < choices; choice++) {
        uint64_t term = terms[ones[choice]];
        long prefix = prefixes[choice];
        for (long i = 0; i < prefix; i += WORDS)
            *(Words *)(longer + count + i) = *(const Words *)(shorter + i) + term;
        prefixes[choice] = count += prefix;
    }
}

static long match_subsets(const Model *model, List address, const Scratch *scratch, uint32_t *cells)
{
    const Subsets *subsets = &model->selectors.subsets;
    int bits = model->geometry.parameters.mask_bits, choices = address.count - bits + 1;
    if (choices <= 0)
        return 0;
    long *prefixes = scratch->prefixes;
    uint64_t *sums = scratch->sums[0], *spare = scratch->sums[1];
    const uint64_t *terms = subsets->terms;
    for (int choice = 0; choice < choices; choice++)
        prefixes[choice] = 1;
    sums[0] = subsets->origin;
    for (int size = 1; size < bits; size++, terms += model->geometry.length) {
        uint64_t *longer = spare;
        extend_sums(terms, address.items + size - 1, choices, prefixes, sums, longer);
        spare = sums;
        sums = longer;
    }
    uint32_t *end = cells;
    for (int choice = 0; choice < choices; choice++)
        end = keep_cells(subsets, sums, prefixes[choice], terms[address.items[bits - 1 + choice]],
                         end);
    return end - cells;
}
