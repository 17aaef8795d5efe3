// Recognises matrix products: two independent loops around one that accumulates
// f(row operands, column operands).
#pragma once

#include "schedule/step.h"

typedef struct {
    Node *rows, *columns, *depth;
    GPtrArray *before, *after; // Node: around the depth loop
    Node *update;
    // Expr: the largest parts of the update that do not depend on the column, or on the row.
    GPtrArray *row_operands, *column_operands;
} Product;

// Whether the loops have that form. It says nothing of dependences.
bool match_product(Unit *unit, Node *rows, Product *product);
// Whether some statement looks like a product's update, in whatever order its loops stand.
bool may_hold_product(const GPtrArray *nodes);
// Marks the products of a parallel step, reordering their loops if need be. Returns whether any.
bool mark_products(Step *step);
