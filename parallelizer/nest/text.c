#include "nest/text.h"

#include "ir/print.h"
#include "nest/algebra.h"

static bool is_arithmetic_cast(const Expr *expr)
{
    return expr->kind == EXPR_CAST && type_is_arithmetic(expr->type) &&
           type_is_arithmetic(expr->operands[0]->type);
}

// Whether the usual arithmetic conversions bring the cast's operand to its type, beside an operand
// that has that type. A change of signedness is written out, as compilers warn of it.
static bool is_usual(const Expr *cast)
{
    const Type *from = cast->operands[0]->type, *to = cast->type;
    if (to->kind == TYPE_FLOATING)
        return type_is_integer(from) || (from->kind == TYPE_FLOATING && from->size < to->size);
    return type_contains(to, from) && to->size >= 4;
}

static bool is_promotion(Unit *unit, const Expr *cast)
{
    return cast->type == type_int(unit) && type_contains(cast->type, cast->operands[0]->type);
}

// The first of two operands that meet in the usual arithmetic conversions, or -1.
static int first_of_pair(const Expr *expr)
{
    if (expr->kind == EXPR_CONDITIONAL)
        return 1;
    bool is_paired = expr->kind == EXPR_BINARY && expr->op != OP_SHIFT_LEFT &&
                     expr->op != OP_SHIFT_RIGHT && expr->op < OP_AND;
    return is_paired ? 0 : -1;
}

static bool is_implied(Unit *unit, const Expr *parent, int k)
{
    const Expr *cast = parent->operands[k];
    if (parent->kind == EXPR_INDEX)
        return type_contains(cast->type, cast->operands[0]->type);
    int first = first_of_pair(parent);
    if (first < 0 || k < first)
        return (parent->kind == EXPR_BINARY || parent->kind == EXPR_UNARY) &&
               is_promotion(unit, cast);
    const Expr *other = parent->operands[k == first ? k + 1 : first];
    return is_promotion(unit, cast) ||
           (is_usual(cast) && other->type == cast->type && !is_arithmetic_cast(other));
}

// A narrow bit-field is promoted to int, whatever type it has.
static Expr *keeping_type(Unit *unit, const Expr *parent, Expr *operand)
{
    bool promotes = parent->kind == EXPR_BINARY || parent->kind == EXPR_UNARY ||
                    parent->kind == EXPR_CONDITIONAL;
    if (!promotes || !operand->is_bit_field || type_contains(type_int(unit), operand->type))
        return operand;
    Expr *cast = expr_new(unit, EXPR_CAST, operand->type, 1);
    cast->operands[0] = operand;
    return cast;
}

static Expr *with_casts_decided(Unit *unit, const Expr *expr, bool is_implicit)
{
    Expr *copy = expr_copy(unit, expr);
    copy->is_implicit = expr->kind == EXPR_CAST && (is_implicit || expr_is_decay(expr));
    for (int k = 0; k < expr->operand_count; k++) {
        bool is_left_out = is_arithmetic_cast(expr->operands[k]) && is_implied(unit, expr, k);
        copy->operands[k] =
            keeping_type(unit, expr, with_casts_decided(unit, expr->operands[k], is_left_out));
    }
    return copy;
}

const char *print_exactly(Unit *unit, Expr *expr)
{
    return print_expr(unit, with_casts_decided(unit, expr, false));
}

const char *print_converted(Unit *unit, Expr *expr)
{
    return print_expr(unit, with_casts_decided(unit, expr, is_arithmetic_cast(expr)));
}

const char *print_assignment(Unit *unit, Expr *target, Expr *value)
{
    bool is_compound = value->kind == EXPR_BINARY && value->op < OP_LESS &&
                       value->type == target->type && expr_equal(value->operands[0], target);
    if (is_compound)
        return unit_format(unit, "%s %s= %s", print_exactly(unit, target),
                           print_operator(value->op), print_exactly(unit, value->operands[1]));
    return unit_format(
        unit, "%s = %s", print_exactly(unit, target),
        (value->type == target->type ? print_converted : print_exactly)(unit, value));
}
