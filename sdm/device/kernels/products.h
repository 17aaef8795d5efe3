// What a group keeps while it passes messages, and the products of its vectors and the matrix.
#pragma once

#include "sdm/device/kernels/judge.h"

enum { DOTS = 3, BACKWARD = 0, FORWARD = 1, LINE_FLIGHT = 16 };

typedef struct __attribute__((aligned(8))) {
    uint32_t start; // in the matrix, in words
    int32_t weight;
} Line;

// A group's own memory. The leader writes the scalars.
typedef struct {
    float parts[DOTS][SUM_LANES];
    float largest[NARROW_LANES]; // of each lane's views
    int places[NARROW_LANES];
    uint32_t lines[2]; // in the mixture of each direction
    uint32_t likely;   // positions
    Best best;
    int is_going, outsider, hinted; // the last counts the hint's likely ones
    float odds, hint_odds, memory, most_spread, leeway, mean, spread;
} Desk;

typedef struct {
    Judge judge;
    SHARED Desk *desk;
    int length, rows; // both padded
    GLOBAL const int8_t *by_row;
    GLOBAL const int8_t *by_column;
    GLOBAL float *estimate;
    GLOBAL float *chances;
    GLOBAL float *views;
    GLOBAL float *target;
    GLOBAL float *product;
    GLOBAL float *residual;
    GLOBAL float *surpluses;
    GLOBAL uint32_t *likely;
    GLOBAL Line *mixture;
} Passing;

// The lanes of part `index` start a dot product, or without `b` a sum.
static inline void start_dot(const Passing *passing, int index, GLOBAL const float *a,
                             GLOBAL const float *b, int count)
{
    if (this_lane() / SUM_LANES != index)
        return;
    float sum = 0;
    for (int i = this_lane() % SUM_LANES; i < count; i += SUM_LANES)
        sum += b ? a[i] * b[i] : a[i];
    passing->desk->parts[index][this_lane() % SUM_LANES] = sum;
}

// Adds the upper half of the SUM_LANES parts to the lower, until one is left.
static inline float finish_dot(const Passing *passing, int index)
{
    SHARED const float *parts = passing->desk->parts[index];
    float quarters[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        quarters[i] = (parts[i] + parts[i + 8]) + (parts[i + 4] + parts[i + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

// All loads come first, to be in flight at once.
static inline void add_lines(GLOBAL const uint32_t *column, GLOBAL const Line *lines,
                             uint32_t count, int *totals)
{
    uint32_t signs[LINE_FLIGHT];
    int weights[LINE_FLIGHT];
#pragma unroll
    for (uint32_t i = 0; i < LINE_FLIGHT; i++) {
        Line line = lines[i < count ? i : 0];
        signs[i] = column[line.start];
        weights[i] = i < count ? line.weight : 0;
    }
#pragma unroll
    for (int i = 0; i < LINE_FLIGHT; i++)
#pragma unroll
        for (int k = 0; k < 4; k++)
            totals[k] += byte_of(signs[i], k) * weights[i];
}

// Sums lines of a matrix of signs by their weights. The sums are integers, so the lines whose
// weight does not round to 0 may be listed in any order. A lane adds four columns from each word.
static inline void mix(const Passing *passing, int direction, int lines, int width,
                       GLOBAL const float *weights, float bound, GLOBAL float *sums)
{
    GLOBAL const uint32_t *matrix =
        (GLOBAL const uint32_t *)(direction == FORWARD ? passing->by_column : passing->by_row);
    float scale = (float)(INT16_MAX - 1) / (bound + 1e-6f);
    FOR_ALL(line, lines)
    {
        int16_t weight = (int16_t)(weights[line] * scale);
        if (weight != 0) {
            Line own = {(uint32_t)(line * (width / 4)), weight};
            passing->mixture[fetch_add(&passing->desk->lines[direction], 1)] = own;
        }
    }
    synchronise();
    uint32_t count = passing->desk->lines[direction];
    FOR_ALL(quad, width / 4)
    {
        int totals[4] = {0, 0, 0, 0};
        ROLLED
        for (uint32_t first = 0; first < count; first += LINE_FLIGHT)
            add_lines(matrix + quad, passing->mixture + first, count - first, totals);
#pragma unroll
        for (int k = 0; k < 4; k++)
            sums[4 * quad + k] = 1 / scale * (float)(int16_t)totals[k];
    }
    if (leads())
        passing->desk->lines[1 - direction] = 0;
    synchronise();
}
