#include "sdm/model/code.h"

#include "common/memory.h"

#include <string.h>

// Deals out the row's +1 entries from left to right, each place with its fair chance.
static void fill_row(int8_t *row, int length, uint64_t key)
{
    uint32_t left = (length + (key & 1)) / 2;
    for (int column = 0; column < length; column++) {
        bool is_positive = draw_below(key, column, length - column) < left;
        left -= is_positive;
        row[column] = is_positive ? 1 : -1;
    }
}

void sdm_matrix_init(Matrix *matrix, const Geometry *geometry)
{
    size_t rows = geometry->counters - FIRST_SUM, columns = geometry->padded_length;
    uint64_t key = draw(geometry->parameters.seed, STREAM_MATRIX);
    matrix->padded_rows = (int)rows;
    matrix->by_row = memset(aligned_new(rows * columns), 0, rows * columns);
    matrix->by_column = aligned_new(rows * columns);
    for (int row = 0; row < geometry->sums; row++)
        fill_row(matrix->by_row + row * columns, geometry->length, draw(key, row));
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            matrix->by_column[column * rows + row] = matrix->by_row[row * columns + column];
}

void sdm_matrix_clear(Matrix *matrix)
{
    g_free(matrix->by_row);
    g_free(matrix->by_column);
}
