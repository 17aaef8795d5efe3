// Activation without a scan: goes through the C(ones, K) subsets of an address's ones.
//
// The sums of terms are built for subsets of 1, 2, .. ones, ordered by their last one. Those that
// a later one can extend are then a prefix of the list, so each step is a plain vector addition.
#pragma once

#include "sdm/kernels/kernels.h"
#include "sdm/kernels/vector.h"

static long number_cells(const uint64_t *fractions, long count, uint64_t masks, uint32_t *cells)
{
    for (long i = 0; i < count; i++)
        cells[i] = (uint32_t)((unsigned __int128)fractions[i] * masks >> 64);
    return count;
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
    long *prefixes = scratch->prefixes, count = 0, kept = 0;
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
    for (int choice = 0; choice < choices; choice++) {
        uint64_t term = terms[address.items[bits - 1 + choice]];
        kept += keep_below(sums, prefixes[choice], term, subsets->span, spare + kept);
        if (kept > SUBSET_SLACK - WORDS || choice == choices - 1) {
            count += number_cells(spare, kept, subsets->masks, cells + count);
            kept = 0;
        }
    }
    return count;
}
