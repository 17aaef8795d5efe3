// The arithmetic of message passing. Products with a matrix are in 16-bit integers and float sums
// have a fixed order, so every instruction set gives the same bits.
#pragma once

#include "sdm/decode/tuning.h"
#include "sdm/kernels/vector.h"

#include <math.h>

// Without `b`, the sum of `a`. Counts are multiples of SUM_LANES.
INLINE float dot(const float *a, const float *b, int count)
{
    float lanes[SUM_LANES] = {0};
    for (int first = 0; first < count; first += SUM_LANES) {
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; lane++)
            lanes[lane] += a[first + lane] * (b ? b[first + lane] : 1);
    }
#pragma GCC unroll 4
    for (int width = SUM_LANES / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            lanes[lane] += lanes[lane + width];
    return lanes[0];
}

// The first place of the largest value.
INLINE int find_largest(const float *values, int count)
{
    float lanes[SUM_LANES];
    memcpy(lanes, values, sizeof lanes);
    for (int first = SUM_LANES; first < count; first += SUM_LANES)
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; lane++)
            lanes[lane] = values[first + lane] > lanes[lane] ? values[first + lane] : lanes[lane];
    float largest = lanes[0];
    for (int lane = 1; lane < SUM_LANES; lane++)
        largest = lanes[lane] > largest ? lanes[lane] : largest;
    int place = count - 1;
    for (int i = 0; i < count; i++) {
        int own = values[i] == largest ? i : count;
        place = own < place ? own : place;
    }
    return place;
}

// A sum of some lines of a matrix of signs, each with a weight.
typedef struct {
    uint32_t *offsets;
    int16_t *weights;
    int count;
} Mixture;

enum { MIXED_VECTORS = 4 };

INLINE void mix_part(const int8_t *matrix, const Mixture *mixture, int vectors, float scale,
                     float *sums)
{
    Shorts parts[MIXED_VECTORS] = {0};
    for (int i = 0; i < mixture->count; i++)
#pragma GCC unroll 4
        for (int k = 0; k < vectors; k++)
            parts[k] +=
                widen_bytes(matrix + mixture->offsets[i] + k * SHORTS) * mixture->weights[i];
    int16_t totals[MIXED_VECTORS * SHORTS];
    memcpy(totals, parts, vectors * sizeof *parts);
    for (int lane = 0; lane < vectors * SHORTS; lane++)
        sums[lane] = scale * (float)totals[lane];
}

// Sums `lines` lines of `width` signs by the weights, whose magnitudes add up to at most `bound`.
// Weights that round to 0, as most chances do, cost nothing.
static void mix(const int8_t *matrix, int lines, int width, const float *weights, float bound,
                Mixture mixture, float *sums)
{
    float scale = (float)(INT16_MAX - 1) / (bound + 1e-6f);
    for (int line = 0; line < lines; line++)
        mixture.weights[line] = (int16_t)(weights[line] * scale);
    for (int line = 0; line < lines; line++) {
        int16_t weight = mixture.weights[line];
        mixture.offsets[mixture.count] = (uint32_t)line * width;
        mixture.weights[mixture.count] = weight;
        mixture.count += weight != 0;
    }
    int first = 0;
    for (; first + MIXED_VECTORS * SHORTS <= width; first += MIXED_VECTORS * SHORTS)
        mix_part(matrix + first, &mixture, MIXED_VECTORS, 1 / scale, sums + first);
    for (; first < width; first += SHORTS)
        mix_part(matrix + first, &mixture, 1, 1 / scale, sums + first);
}
