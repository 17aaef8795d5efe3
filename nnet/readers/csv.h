// Dense rows of numbers as text.
#pragma once

#include "common/table.h"
#include "model/rows.h"

// Reads a table that has just been opened. Every row must have `width` numbers. For `readers`,
// see csv_lines.h.
bool csv_read(Table *table, int width, int readers, Rows *rows, GError **error);
