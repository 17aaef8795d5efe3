// Dense rows of numbers as text.
#pragma once

#include "common/table.h"
#include "model/rows.h"

// Reads a table that has just been opened. Every row must have `width` numbers. If a header
// holds just the `names`, which may be NULL, the columns take their order. For `readers`, see
// csv_lines.h.
bool csv_read(Table *table, int width, char **names, int readers, Rows *rows, GError **error);
