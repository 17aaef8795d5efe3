// How the values of variables flow through a nest, and out of it.
#pragma once

#include "nest/tree.h"

// Whether the nodes assign all or part of the variable, or count with it.
bool nodes_write(const GPtrArray *nodes, const Variable *variable);
// The same, without counting.
bool nodes_assign(const GPtrArray *nodes, const Variable *variable);
// What the nodes, flattened, assign to the variable, if they do so just once and whole; or NULL.
Expr *only_value_of(const GPtrArray *all, const Variable *variable);
// Whether the nodes may read the value that the variable has before them.
bool nodes_use(const GPtrArray *nodes, const Variable *variable);
// Whether that value may be read by the nodes or, if `is_live_after`, may outlast them.
bool is_live_before(const GPtrArray *nodes, const Variable *variable, bool is_live_after);
// Whether an iteration of the loop may read what an earlier one left in the variable.
bool loop_carries(const Node *loop, const Variable *variable);
// Whether the value that `node`, one of the nodes at any depth, leaves may be read later.
bool is_live_after_node(const GPtrArray *nodes, const Node *node, const Variable *variable,
                        bool is_live_after);
// Whether the loop, one of the nodes at any depth, writes a value that a later iteration, or
// anything after the loop, may read.
bool outlives_iteration(const GPtrArray *nodes, const Node *loop, const Variable *variable,
                        bool is_live_after);
// Whether nothing that the expression mentions is written by the nodes.
bool is_invariant(const Expr *expr, const GPtrArray *nodes);
// Whether a nest's prologue or epilogue can hold it.
bool is_host_work(const Node *node);
// The variables that may be used where no node names them: those whose address the nodes keep or
// pass on, and those that a routine writes for other calls to see.
GPtrArray *nodes_addressed(Unit *unit, const GPtrArray *nodes);
// Removes the assignments to the nest's variables that nothing reads, and what that leaves empty.
void remove_dead_code(Nest *nest);

// Whether the program may read the value that a variable has after a statement.
bool is_live_after_stmt(const Function *function, const Stmt *stmt, const Variable *variable);
