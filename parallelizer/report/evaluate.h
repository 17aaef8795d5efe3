// The value of an expression of numbers. NaN stands for one that is not known.
#pragma once

#include "ir/ir.h"

// Gives the value of a variable, a member or an element.
typedef double Lookup(const Expr *leaf, void *data);

// A result that overflows or wraps round in its type is not known.
double evaluate(const Expr *expr, Lookup *lookup, void *data);
