// The samples that go into a network, and the results that come out.
#pragma once

#include "model/source.h"

enum { MOST_ROWS = 1 << 28 };

// A matrix with a sample in each row. A sparse one has, for row i, the columns and values from
// starts[i] to starts[i + 1]; values in the same place add up.
typedef struct {
    long count;
    int width;
    float *values;
    long *starts;
    int *columns;
    Source *source; // holds the values, if they are read where they lie
} Rows;

void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

// Borrows some consecutive rows.
Rows rows_slice(const Rows *rows, long first, long count);
// Stores row `row`, with its zeros, at to[0], to[stride] and so on, which must hold zeros.
void rows_scatter(const Rows *rows, long row, float *to, long stride);
void rows_make_dense(Rows *rows);

// One row of outputs for each sample. Rows that are known to be all zero take no room.
typedef struct {
    int width;
    int *places; // for each sample, its row of `values`, or -1
    float *values;
    int stored;
} Results;

Results results_new(long capacity, int width);
void results_clear(Results *results);

// NULL for a row of zeros.
static inline float *results_row(const Results *results, long sample)
{
    int place = results->places[sample];
    return place < 0 ? NULL : results->values + (long)place * results->width;
}
