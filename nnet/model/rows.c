#include "model/rows.h"

#include "common/memory.h"

#include <string.h>

void rows_clear(Rows *rows)
{
    if (rows->source)
        source_free(rows->source);
    else
        g_free(rows->values);
    g_free(rows->starts);
    g_free(rows->columns);
    *rows = (Rows){0};
}

Rows rows_slice(const Rows *rows, long first, long count)
{
    Rows slice = *rows;
    slice.count = count;
    if (rows->starts)
        slice.starts += first;
    else if (first * rows->width > 0)
        slice.values += first * rows->width;
    return slice;
}

void rows_scatter(const Rows *rows, long row, float *to, long stride)
{
    if (rows->starts)
        for (long k = rows->starts[row]; k < rows->starts[row + 1]; k++)
            to[rows->columns[k] * stride] += rows->values[k];
    else if (stride == 1 && rows->width > 0)
        memcpy(to, rows->values + row * rows->width, rows->width * sizeof(float));
    else
        for (long k = 0; k < rows->width; k++)
            to[k * stride] = rows->values[row * rows->width + k];
}

void rows_make_dense(Rows *rows)
{
    if (!rows->starts)
        return;
    Rows dense = {.count = rows->count, .width = rows->width};
    dense.values = ZEROED_NEW(float, rows->count * rows->width);
    for (long row = 0; row < rows->count; row++)
        rows_scatter(rows, row, dense.values + row * rows->width, 1);
    rows_clear(rows);
    *rows = dense;
}

Results results_new(long capacity, int width)
{
    return (Results){.width = width,
                     .places = ZEROED_NEW(int, capacity),
                     .values = ALIGNED_NEW(float, capacity *width)};
}

void results_clear(Results *results)
{
    g_free(results->places);
    g_free(results->values);
}
