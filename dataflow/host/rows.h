// Reads rows of numbers from text, as programs and spreadsheets write them. Lines are split as
// common/table.h says, but come one at a time, and reals are rounded exactly.
#pragma once

#include "base/lines.h"
#include "code/abi.h"
#include "language/tree.h"

typedef bool RowVisitor(const BuranValue *row, int64_t count, Place place, void *context,
                        GError **error);

// Closes `lines`.
bool buran_read_rows(Lines lines, Type type, RowVisitor *visit, void *context, GError **error);
