// The random numbers behind a memory. Stores keep only the seed, so these are part of the format.
#pragma once

#include <stdint.h>

typedef enum { STREAM_MATRIX = 1, STREAM_SUBSETS, STREAM_CELLS, STREAM_SIGNATURES } Stream;

// SplitMix64's finaliser.
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

// Number `index` of the sequence that `key` names. Any rank can draw any part of it.
static inline uint64_t draw(uint64_t key, uint64_t index)
{
    return scramble(key + (index + 1) * 0x9e3779b97f4a7c15U);
}

static inline uint32_t draw_below(uint64_t key, uint64_t index, uint32_t bound)
{
    return (uint32_t)((draw(key, index) >> 32) * bound >> 32);
}

// Fills `chosen` with `count` different numbers below `bound`, in ascending order. This is Floyd's
// sampling, which needs one draw for each.
static inline void draw_subset(uint64_t key, int count, int bound, uint32_t *chosen)
{
    for (int size = 0; size < count; size++) {
        uint32_t top = bound - count + size, number = draw_below(key, size, top + 1);
        int place = 0;
        for (int i = 0; i < size; i++)
            place += chosen[i] < number;
        if (place < size && chosen[place] == number) {
            chosen[size] = top;
            continue;
        }
        for (int i = size; i > place; i--)
            chosen[i] = chosen[i - 1];
        chosen[place] = number;
    }
}
