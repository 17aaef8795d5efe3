// What a value adds to a cell: its compressed form, or its bits as signs, and its signature.
#pragma once

#include "sdm/model/batch.h"
#include "sdm/model/formulas.h"

// The matrix A of CS-SDM, both ways round, padded with zeros. Each row has as many entries of +1 as
// of -1, so that the mean of many vectors compresses to nothing and adds no bias to a read.
typedef struct {
    int8_t *by_row;    // [padded_rows][padded_length]
    int8_t *by_column; // [padded_length][padded_rows]
    int padded_rows;
} Matrix;

void sdm_matrix_init(Matrix *matrix, const Geometry *geometry);
void sdm_matrix_clear(Matrix *matrix);

// A sum with one term for each position.
static inline uint64_t signature_sum(uint64_t seed, List value)
{
    uint64_t key = draw(seed, STREAM_SIGNATURES), sum = 0;
    for (int i = 0; i < value.count; i++)
        sum += draw(key, value.items[i]);
    return sum;
}

// CHECKS random signs, as bits. They are no linear function of the value, so a guess with one wrong
// position has signs unrelated to those in the cells. That is how a read knows when it is right.
static inline uint64_t signature_of(uint64_t seed, List value)
{
    return signature_from(seed, signature_sum(seed, value));
}
