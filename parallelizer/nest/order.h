// C lets a compiler evaluate operands in any order, so a call in one must not change what another
// reads or writes.
#pragma once

#include "nest/tree.h"

typedef struct {
    GPtrArray *nodes; // Node: those that run for it
    Expr *value;
    bool is_place; // the value is only an lvalue to store to
    bool has_call;
} Operand;

typedef struct {
    Place place;
    GPtrArray *operands; // Operand
} Unordered;

// Records an obstacle if the order matters in any of the expressions (Unordered) of a nest that has
// just been lowered. It relies on the launch's check that distinct arrays do not overlap.
void check_order(Nest *nest, const GPtrArray *expressions);
// Whether the nodes, as lowered, may write any part of the lvalue, or of the array that it is in.
bool may_write(Nest *nest, const GPtrArray *nodes, const Expr *lvalue);
