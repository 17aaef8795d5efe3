// Tells which functions a call through a pointer may reach.
#pragma once

#include "ir/ir.h"

// The expression under any &, * or conversion that leaves a function what it is.
Expr *designator(Expr *expr);
// Expr: the functions that the file gives a pointer that never changes, as its initializer or, if
// it is a parameter of `function`, in calls. Other files may pass others.
GPtrArray *likely_functions(Unit *unit, const Function *function, const Variable *pointer);
bool is_function_pointer(const Type *type);
