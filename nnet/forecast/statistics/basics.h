// Sums, lines and ranks of an array of values.
#pragma once

#include <glib.h>

#include <stdbool.h>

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

void sort_values(double *values, long count);
// Reorders the values.
double median_of(double *values, long count);
