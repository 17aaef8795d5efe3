// Tokens of one bucket that lie side by side, oldest first, for node code to run over.
#pragma once

#include "code/abi.h"

#define ROW_INFINITE INT64_MAX

typedef struct {
    long first, end, capacity; // the items before `first` have left
    int64_t *uses;             // each item's multiplicity; NULL while all are infinite
    BuranDatum items[];
} Row;

// `row` may be NULL, and may move.
Row *buran_row_add(Row *row, const BuranDatum *datum, int64_t multiplicity);
void buran_row_free(Row *row);

// Takes up to `cost` from each of the oldest `count` that is finite. Returns how many left the row.
long buran_row_charge(Row *row, long count, int64_t cost);

static inline long buran_row_length(const Row *row)
{
    return row->end - row->first;
}
