// Statements that end the program, as a failed assertion does. A nest may hold them behind a
// condition that the launch can show to be false; if it cannot, the original loop runs.
#pragma once

#include "nest/tree.h"

// Whether control never gets past it. Either may be NULL.
bool stmt_fails(const Stmt *stmt);
bool expr_fails(const Expr *expr);

// A loop that has no iterations, and whose premise is that control does not reach it.
Node *failure_guard(Nest *nest, Stmt *source);
bool is_failure_guard(const Node *node);
// Removes all such loops, and the branches that they leave empty. Returns whether there were any.
bool remove_failure_guards(GPtrArray *nodes);
