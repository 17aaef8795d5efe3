// Expressions and types as C text, which draws no warning from -Wall -Wextra that it can avoid.
// Results live as long as the unit.
#pragma once

#include "ir/ir.h"

// Valid as a function's argument. Implicit casts are left to the compiler. The expression has no
// opaque node, and the types of its explicit casts are printable.
const char *print_expr(Unit *unit, const Expr *expr);
// The same, in parentheses unless it binds as tightly as a postfix expression.
const char *print_operand(Unit *unit, const Expr *expr);
const char *print_operator(Operator op);

// Whether the type can be spelled at the end of the file: named, and of no variable length.
bool type_is_printable(const Type *type);
// "double (*name)[4]". With an empty name, a type name.
const char *print_declaration(Unit *unit, const Type *type, const char *name);
// The text as a C string literal.
const char *print_string(Unit *unit, const char *text);
