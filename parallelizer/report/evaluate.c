#include "report/evaluate.h"

#include "nest/algebra.h"

#include <math.h>

// Doubles hold the integers up to here exactly.
static const double LARGEST_INTEGER = 0x1p53;

static double in_type(const Type *type, double value)
{
    if (type->kind == TYPE_FLOATING || isnan(value))
        return value;
    if (type->kind == TYPE_BOOL)
        return value != 0;
    value = trunc(value);
    bool fits = type_is_integer(type) && fabs(value) < LARGEST_INTEGER &&
                (int64_t)value >= type_lowest(type) && (int64_t)value <= type_highest(type);
    return fits ? value : NAN;
}

static double unary(Operator op, double operand)
{
    if (op == OP_NOT && !isnan(operand))
        return operand == 0;
    return op == OP_NEGATE ? -operand : op == OP_BIT_NOT ? -operand - 1 : NAN;
}

// Operands of the operators on bits are integers.
static double binary(Operator op, double left, double right)
{
    if (isnan(left) || isnan(right))
        return op == OP_AND && left == 0 ? 0 : op == OP_OR && fabs(left) > 0 ? 1 : NAN;
    switch (op) {
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_MULTIPLY:
        return left * right;
    case OP_DIVIDE:
        return left / right;
    case OP_REMAINDER:
        return fmod(left, right);
    case OP_SHIFT_LEFT:
        return left * exp2(right);
    case OP_SHIFT_RIGHT:
        return floor(left / exp2(right));
    case OP_BIT_AND:
        return (double)((int64_t)left & (int64_t)right);
    case OP_BIT_OR:
        return (double)((int64_t)left | (int64_t)right);
    case OP_BIT_XOR:
        return (double)((int64_t)left ^ (int64_t)right);
    case OP_LESS:
        return left < right;
    case OP_LESS_EQUAL:
        return left <= right;
    case OP_GREATER:
        return left > right;
    case OP_GREATER_EQUAL:
        return left >= right;
    case OP_EQUAL:
        return left == right;
    case OP_NOT_EQUAL:
        return left != right;
    case OP_AND:
        return left != 0 && right != 0;
    case OP_OR:
        return left != 0 || right != 0;
    default:
        return NAN;
    }
}

static double call(const Expr *expr, Lookup *lookup, void *data)
{
    const Function *callee = expr_callee(expr);
    if (!callee || !g_str_equal(callee->name, "bpar_trips") || expr->operand_count != 3)
        return NAN;
    double trips =
        evaluate(expr->operands[2], lookup, data) - evaluate(expr->operands[1], lookup, data);
    return trips < 0 ? 0 : trips;
}

static double unconverted(const Expr *expr, Lookup *lookup, void *data)
{
    Expr *const *operands = expr->operands;
    bool has_first = expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY ||
                     expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_CAST;
    double first = has_first ? evaluate(operands[0], lookup, data) : NAN;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return (double)expr->value;
    case EXPR_FLOATING:
        return g_ascii_strtod(expr->text, NULL);
    case EXPR_VARIABLE:
    case EXPR_MEMBER:
    case EXPR_INDEX:
        return lookup(expr, data);
    case EXPR_UNARY:
        return unary(expr->op, first);
    case EXPR_BINARY:
        return binary(expr->op, first, evaluate(operands[1], lookup, data));
    case EXPR_CONDITIONAL:
        return isnan(first) ? NAN : evaluate(operands[first != 0 ? 1 : 2], lookup, data);
    case EXPR_CALL:
        return call(expr, lookup, data);
    default:
        return first;
    }
}

double evaluate(const Expr *expr, Lookup *lookup, void *data)
{
    return type_is_arithmetic(expr->type) ? in_type(expr->type, unconverted(expr, lookup, data))
                                          : NAN;
}
