// Finds the statements of a function that acquires cannot be put into. Each is treated as one piece
// of serial code: everything is acquired before it, and again after each launch within it.
#pragma once

#include "host/program.h"

typedef enum { NOT_WHOLE, WHOLE_FOR_JUMP, WHOLE_FOR_LIFETIME } Wholeness;

GHashTable *find_wholes(Program *program, Function *function);
Wholeness wholeness_of(GHashTable *wholes, const Stmt *stmt);
// Whether a kernel may touch the automatic variable, so that the end of its life must be told.
bool needs_bracket(const Program *program, const Variable *variable);
// Whether the statement is in a block's list, perhaps behind labels, and so may have siblings.
bool is_in_list(const Stmt *stmt);
// The block or for statement at whose end a declaration's variables die.
Stmt *scope_of(const Stmt *declaration);
