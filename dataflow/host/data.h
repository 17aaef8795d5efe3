// A data file: a table of numbers, which the host section indexes from 1. It is checked whole
// before the run, and then read through a small cache, so that its size costs no memory.
#pragma once

#include "code/abi.h"
#include "language/tree.h"

typedef struct DataTable DataTable;

DataTable *buran_data_open(const char *path, Type type, GError **error);
void buran_data_free(DataTable *table);

// Evaluates an EXPR_ELEMENT, given its indices, or an EXPR_ROWS or EXPR_COLUMNS.
bool buran_data_read(DataTable *table, const Expr *expr, int64_t first, int64_t second,
                     BuranValue *value, GError **error);
