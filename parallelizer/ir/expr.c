#include "ir/ir.h"

Expr *expr_new(Unit *unit, ExprKind kind, const Type *type, int operand_count)
{
    Expr *expr = unit_allocate(unit, sizeof *expr + operand_count * sizeof(Expr *));
    *expr = (Expr){.kind = kind,
                   .type = type,
                   .operands = (Expr **)(expr + 1),
                   .operand_count = operand_count};
    return expr;
}

Expr *expr_copy(Unit *unit, const Expr *expr)
{
    Expr *copy = expr_new(unit, expr->kind, expr->type, expr->operand_count);
    Expr **operands = copy->operands;
    *copy = *expr;
    copy->operands = operands;
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = expr->operands[i];
    return copy;
}

Expr *expr_integer(Unit *unit, const Type *type, int64_t value)
{
    Expr *expr = expr_new(unit, EXPR_INTEGER, type, 0);
    expr->value = value;
    return expr;
}

Expr *expr_variable(Unit *unit, Variable *variable)
{
    Expr *expr = expr_new(unit, EXPR_VARIABLE, variable->type, 0);
    expr->variable = variable;
    return expr;
}

Expr *expr_binary(Unit *unit, const Type *type, Operator op, Expr *left, Expr *right)
{
    Expr *expr = expr_new(unit, EXPR_BINARY, type, 2);
    expr->place = left->place;
    expr->op = op;
    expr->operands[0] = left;
    expr->operands[1] = right;
    return expr;
}

Expr *expr_cast(Unit *unit, const Type *type, Expr *operand)
{
    if (operand->type == type)
        return operand;
    Expr *expr = expr_new(unit, EXPR_CAST, type, 1);
    expr->place = operand->place;
    expr->operands[0] = operand;
    return expr;
}

static bool nodes_equal(const Expr *left, const Expr *right)
{
    return left->kind == right->kind && left->kind != EXPR_OPAQUE && left->type == right->type &&
           left->op == right->op && left->operand_count == right->operand_count &&
           left->value == right->value && left->variable == right->variable &&
           left->function == right->function && left->is_postfix == right->is_postfix &&
           g_strcmp0(left->text, right->text) == 0;
}

bool expr_equal(const Expr *left, const Expr *right)
{
    if (left == right)
        return true;
    if (!left || !right || !nodes_equal(left, right))
        return false;
    for (int i = 0; i < left->operand_count; i++)
        if (!expr_equal(left->operands[i], right->operands[i]))
            return false;
    return true;
}

bool expr_is_decay(const Expr *expr)
{
    return expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER &&
           expr->operands[0]->type->kind == TYPE_ARRAY;
}

Expr *without_casts(Expr *expr)
{
    while (expr->kind == EXPR_CAST &&
           (expr->type->kind == TYPE_POINTER || type_is_arithmetic(expr->operands[0]->type)))
        expr = expr->operands[0];
    return expr;
}

Function *expr_callee(const Expr *expr)
{
    bool is_direct = expr->kind == EXPR_CALL && expr->operands[0]->kind == EXPR_FUNCTION;
    return is_direct ? expr->operands[0]->function : NULL;
}
