// Recovers the dimensions of a flattened array: a[(i * m + j) * n + k] is a[i][j][k].
// The split is only a guess; the caller has to check that each inner subscript stays in its row.
#pragma once

#include "analysis/affine.h"

// In a[k * plane + j * row + i] nothing says that a plane is made of rows. Assumes that each loop's
// stride is a multiple of that of the loop inside it.
void relate_strides(Analysis *analysis, const GPtrArray *loops, Expr *subscript);
// The row lengths, outermost first, that the subscripts (Expr) of one array suggest: here m and n.
GPtrArray *guess_lengths(const Analysis *analysis, const GPtrArray *subscripts, guint most);
// One subscript more than there are lengths, or NULL if the subscript does not have that form.
// *is_narrow tells whether C computed the sum in 32 bits that may wrap.
GPtrArray *split_subscript(const Analysis *analysis, const GPtrArray *loops, Expr *subscript,
                           const GPtrArray *lengths, bool *is_narrow);
