// Sums, lines and ranks of an array of values.
#pragma once

#include <glib.h>

#include <stdbool.h>

// Compiles a loop for each width of vector. None reorders a sum, so all give the same result.
#ifdef __x86_64__
#define FOR_WIDE_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_WIDE_VECTORS
#endif

typedef struct {
    const double *at;
    long count;
} Values;

static inline Values values_last(Values values, long count)
{
    count = MIN(count, values.count);
    return (Values){values.at + values.count - count, count};
}

static inline double *values_copy(Values values)
{
    return g_memdup2(values.at, sizeof(double) * values.count);
}

double dot(const double *left, const double *right, long count);
double mean_of(Values values);
double variance_of(Values values);

typedef struct {
    double start, slope;
} Line;

// By least squares.
Line line_through(Values values);
// A line through each pair of neighbouring means of `block` values. The last block ends with the
// values, and there are two at least. A cycle of that length does not show in it.
void subtract_block_trend(double *values, long count, long block);

// These reorder the values. The first puts those of the ascending ranks where a sort would.
void place_ranks(double *values, long count, const long *ranks, int rank_count);
double median_of(double *values, long count);
