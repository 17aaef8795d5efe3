// Reads rows of numbers from text, as programs and spreadsheets write them.
//
// The first row of numbers decides the separator: a semicolon or a tab if it has one, and then a
// decimal comma is allowed; or else a comma; or else blanks. Empty rows and lines that start with
// '#' or '%' are skipped, and so are rows above the numbers that start with a word.
#pragma once

#include "base/lines.h"
#include "code/abi.h"
#include "language/tree.h"

typedef bool RowVisitor(const BuranValue *row, int64_t count, Place place, void *context,
                        GError **error);

// Closes `lines`.
bool buran_read_rows(Lines lines, Type type, RowVisitor *visit, void *context, GError **error);
