// Writes a program as C, which defines `buran_nodes`, an array of BuranNodeCode, and `buran_host`.
#pragma once

#include "language/tree.h"

// Something that can fail as the code runs: an operation, an index, an array's size or a field.
typedef struct {
    const Expr *expr;
    const Field *field; // or NULL
} Check;

// Appends to `checks` those that the code names by number. Code that `counts` its operations is for
// the tick model. Returns text for g_free. None of the user's names appear in it.
char *buran_emit(const Program *program, bool counts, GArray *checks);

// Whether the sender may add this send's addends up.
static inline bool buran_combines(const Send *send)
{
    return send->sender && send->entry == ENTRY_ADDEND && !send->masked && !send->multiplicity;
}
