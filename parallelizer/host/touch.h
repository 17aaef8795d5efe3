// Memory that serial code reads or writes, and the shapes of lvalues that lead to it.
#pragma once

#include "ir/ir.h"

typedef enum {
    TOUCH_VALUE, // the lvalue `expr`
    TOUCH_BYTES, // `bytes` bytes from the pointer `expr`
    TOUCH_OBJECT // whatever arithmetic on the pointer `expr` can reach
} TouchKind;

typedef struct {
    TouchKind kind;
    Expr *expr, *bytes;
    bool writes;
} Touch;

Touch *touch_new(Unit *unit, Touch model);

// The expression without the conversions between pointer types at its top.
Expr *without_pointer_casts(Expr *pointer);
// pointer[0], or x for &x.
Expr *first_element(Unit *unit, Expr *pointer);
// The outermost lvalue that this one is a member or element of. It is a variable, an element
// reached through a pointer, or a temporary.
Expr *enclosing_lvalue(Expr *lvalue);
// The pointer without the offsets and conversions at its top.
Expr *base_pointer(Expr *pointer);
// What &x or a decayed array points into, as by enclosing_lvalue; NULL for other pointers.
Expr *addressed_lvalue(Expr *pointer);
// The compound literal or temporary that &x or a decayed array points into, or NULL.
const Expr *addressed_temporary(Expr *expr);
// The variable that holds the touched memory, if the expression shows it.
Variable *touched_variable(const Touch *touch);
// Whether it has parts, which a kernel could take for the elements of an array.
bool is_aggregate(const Type *type);
bool is_automatic(const Variable *variable);
