// What becomes of a reading besides decoding: it crosses ranks, is made raw, or weighs a guess.
#pragma once

#include "sdm/kernels/kernels.h"

#include <string.h>

static bool narrow(const int64_t *numbers, int count, uint32_t *restrict words)
{
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) {
        words[i] = (uint32_t)numbers[i];
        bits |= (uint64_t)numbers[i] + 0x80000000U;
    }
    return bits >> 32 == 0;
}

static void add_words(const uint32_t *words, int width, int count, int64_t *restrict sums)
{
    for (int i = 0; width == 1 && i < count; i++)
        sums[i] += (int32_t)words[i];
    for (int i = 0; width == 2 && i < count; i++) {
        int64_t number;
        memcpy(&number, words + 2 * i, sizeof number);
        sums[i] += number;
    }
}

static void make_raw(const Geometry *geometry, const int64_t *reading, float *restrict raw)
{
    const int64_t *total = reading_total(geometry, reading, raw_total(geometry->is_compressed));
    double scale = raw_scale(geometry->is_compressed, total[COUNT]);
    for (int i = 0; i < geometry->sums; i++)
        raw[i] = (float)((double)total[FIRST_SUM + i] * scale);
}
