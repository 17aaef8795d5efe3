// The values that a file gives to its numbers: where a picture's sizes are looked for.
#pragma once

#include "ir/ir.h"

typedef struct {
    const Expr *value;
    const Stmt *loop; // if the value is the middle of that loop's range, or else NULL
} Definition;

// What tells variables apart, and members by their names alone. NULL for any other expression.
const void *definition_key(const Expr *expr);

// Key -> a list of Definition: initializers, assignments and arguments, in the order of the text.
// main's count of arguments is 1. The lists live as long as the unit.
GHashTable *find_definitions(Unit *unit);
