#include "host/touch.h"

Touch *touch_new(Unit *unit, Touch model)
{
    Touch *touch = unit_allocate(unit, sizeof *touch);
    *touch = model;
    return touch;
}

Expr *without_pointer_casts(Expr *pointer)
{
    while (pointer->kind == EXPR_CAST && pointer->operands[0]->type->kind == TYPE_POINTER)
        pointer = pointer->operands[0];
    return pointer;
}

Expr *first_element(Unit *unit, Expr *pointer)
{
    if (pointer->kind == EXPR_ADDRESS)
        return pointer->operands[0];
    Expr *element = expr_new(unit, EXPR_INDEX, pointer->type->element, 2);
    element->operands[0] = pointer;
    element->operands[1] = expr_integer(unit, type_int(unit), 0);
    return element;
}

Expr *enclosing_lvalue(Expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_UNARY)
        return enclosing_lvalue(lvalue->operands[0]);
    Expr *array = lvalue->kind == EXPR_INDEX ? addressed_lvalue(lvalue->operands[0]) : NULL;
    return array ? array : lvalue;
}

Expr *base_pointer(Expr *pointer)
{
    pointer = without_pointer_casts(pointer);
    if (pointer->kind != EXPR_BINARY || pointer->type->kind != TYPE_POINTER)
        return pointer;
    bool is_right = pointer->op == OP_COMMA || pointer->operands[0]->type->kind != TYPE_POINTER;
    return base_pointer(pointer->operands[is_right]);
}

Expr *addressed_lvalue(Expr *pointer)
{
    pointer = base_pointer(pointer);
    bool is_address = pointer->kind == EXPR_ADDRESS || expr_is_decay(pointer);
    return is_address ? enclosing_lvalue(pointer->operands[0]) : NULL;
}

const Expr *addressed_temporary(Expr *expr)
{
    bool is_address = expr->kind == EXPR_ADDRESS || expr_is_decay(expr);
    const Expr *whole = is_address ? addressed_lvalue(expr) : NULL;
    bool is_other = !whole || whole->kind == EXPR_VARIABLE || whole->kind == EXPR_INDEX ||
                    whole->kind == EXPR_STRING || whole->kind == EXPR_FUNCTION;
    return is_other ? NULL : whole;
}

Variable *touched_variable(const Touch *touch)
{
    const Expr *whole =
        touch->kind == TOUCH_VALUE ? enclosing_lvalue(touch->expr) : addressed_lvalue(touch->expr);
    return whole ? whole->variable : NULL;
}

bool is_aggregate(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD || type->kind == TYPE_COMPLEX ||
           type->kind == TYPE_OTHER;
}

bool is_automatic(const Variable *variable)
{
    return variable->storage == STORAGE_LOCAL || variable->storage == STORAGE_PARAMETER;
}
