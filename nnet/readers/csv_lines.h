// The rows of a CSV file, once its header is passed. Reading them takes longer than running most
// networks does, so ranks share a long file out in blocks.
#pragma once

#include "common/table.h"
#include "model/rows.h"

// Reads the table's current line and all that follow, into rows whose width is set. The first
// `readers` ranks do the work; rank 0 calls this, and the others wait in csv_lines_serve.
bool csv_lines_read(Table *table, bool has_labels, int readers, Rows *rows, GError **error);

// Returns once rank 0 has called csv_lines_dismiss. Both are collective.
void csv_lines_serve(void);
void csv_lines_dismiss(void);
