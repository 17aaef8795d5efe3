// An expression's cursor while it is being read, and the pieces that trees are made from.
#pragma once

#include "frontend/reader.h"

typedef struct {
    Reader *reader;
    CXCursor cursor;
    GArray *children;
    const Type *type; // decayed
    Place place;
} Node;

// ---- node.c ----

Expr *node_make(const Node *node, ExprKind kind, int operand_count);
Expr *node_child(const Node *node, unsigned index);
Expr *node_last_child(const Node *node);
const Type *node_undecayed_type(const Node *node);
Expr *node_with_children(const Node *node, ExprKind kind);
Expr *node_with_operand(const Node *node, ExprKind kind, Operator op, Expr *operand);
Expr *node_with_text(const Node *node, ExprKind kind, const char *text);
Expr *made_transparent(Expr *expr, const char *name);

// ---- constants.c ----

bool evaluate_integer(CXCursor cursor, int64_t *value);
// The node's value if it is an integer constant, and otherwise an opaque node of that name.
Expr *read_constant(const Node *node, const char *name);
Expr *read_floating(const Node *node);
Expr *read_string(const Node *node);
// INFINITY, HUGE_VAL and NAN are calls of builtins: the text of such a call, or NULL.
const char *special_value(Unit *unit, const Expr *call);
