// A nest's expressions as C. Substitution moves conversions out of the places that implied them,
// so here it is decided afresh which casts need writing.
#pragma once

#include "ir/ir.h"

// With the expression's own type.
const char *print_exactly(Unit *unit, Expr *expr);
// "target = value" or "target op= value".
const char *print_assignment(Unit *unit, Expr *target, Expr *value);
// For a place that converts it to its own type anyway.
const char *print_converted(Unit *unit, Expr *expr);
