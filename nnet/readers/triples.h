// Sparse matrices as text: Matrix Market, or the Graph Challenge's lines of row, column and value.
#pragma once

#include "common/table.h"
#include "model/rows.h"

typedef struct {
    int row, column; // from 0
    float value;
} Triple;

typedef struct {
    int rows, columns;
    bool declares_size; // or else these are the greatest indices met
    Triple *entries;
    long count, capacity;
} Triples;

void triples_clear(Triples *triples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Triples, triples_clear)

bool table_is_matrix_market(const Table *table);
// Reads a table that has just been opened.
bool triples_read(Table *table, Triples *triples, GError **error);

// Groups the entries by row, or by column, which transposes the matrix.
Rows triples_by_row(const Triples *triples);
Rows triples_by_column(const Triples *triples);
