#include "nest/algebra.h"

// Constants are folded only while no result can overflow.
static const int64_t FOLDING_LIMIT = INT32_MAX;

static bool is_small(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->value >= -FOLDING_LIMIT &&
           expr->value <= FOLDING_LIMIT;
}

static bool fits(const Type *type, int64_t value)
{
    return value >= type_lowest(type) && value <= type_highest(type);
}

Expr *make_long(Unit *unit, int64_t value)
{
    return expr_integer(unit, type_long(unit), value);
}

Expr *make_word(Unit *unit, uint64_t value)
{
    return expr_integer(unit, type_integer(unit, 8, false), (int64_t)value);
}

Expr *make_cast(Unit *unit, const Type *type, Expr *operand)
{
    if (!type_is_integer(type) || !type_is_integer(operand->type))
        return expr_cast(unit, type, operand);
    operand = strip_widening(operand);
    if (is_small(operand) && fits(type, operand->value))
        return expr_integer(unit, type, operand->value);
    bool is_round_trip = operand->kind == EXPR_CAST && operand->operands[0]->type == type &&
                         operand->type->size >= type->size && operand->type->kind != TYPE_BOOL;
    return is_round_trip ? operand->operands[0] : expr_cast(unit, type, operand);
}

static bool evaluate(Operator op, int64_t left, int64_t right, int64_t *result)
{
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && right == 0)
        return false;
    switch (op) {
        // clang-format off
    case OP_ADD:           *result = left + right;  return true;
    case OP_SUBTRACT:      *result = left - right;  return true;
    case OP_MULTIPLY:      *result = left * right;  return true;
    case OP_DIVIDE:        *result = left / right;  return true;
    case OP_REMAINDER:     *result = left % right;  return true;
    case OP_LESS:          *result = left < right;  return true;
    case OP_LESS_EQUAL:    *result = left <= right; return true;
    case OP_GREATER:       *result = left > right;  return true;
    case OP_GREATER_EQUAL: *result = left >= right; return true;
    case OP_EQUAL:         *result = left == right; return true;
    case OP_NOT_EQUAL:     *result = left != right; return true;
    // clang-format on
    default:
        return false;
    }
}

static bool is_natural(const Expr *expr)
{
    return is_small(expr) && fits(expr->type, expr->value);
}

// The constant that an integer expression ends by adding, and what it is added to.
static int64_t split_offset(Expr *expr, Expr **rest)
{
    *rest = expr;
    if (expr->kind != EXPR_BINARY || (expr->op != OP_ADD && expr->op != OP_SUBTRACT) ||
        !is_small(expr->operands[1]) || expr->type->kind != TYPE_SIGNED)
        return 0;
    *rest = expr->operands[0];
    return expr->op == OP_ADD ? expr->operands[1]->value : -expr->operands[1]->value;
}

static Expr *simplify_offset(Unit *unit, Expr *expr)
{
    Expr *outer = NULL, *inner = NULL;
    int64_t offset = split_offset(expr, &outer);
    if (outer == expr)
        return expr;
    offset += split_offset(outer, &inner);
    if (offset == 0)
        return inner;
    if ((inner == outer && expr->operands[1]->value > 0) || !fits(expr->type, ABS(offset)))
        return expr;
    return expr_binary(unit, expr->type, offset > 0 ? OP_ADD : OP_SUBTRACT, inner,
                       expr_integer(unit, expr->type, ABS(offset)));
}

// -1 - (n - 1) is -n.
static Expr *simplify_reversal(Unit *unit, Expr *expr)
{
    Expr *rest = NULL;
    int64_t offset = split_offset(expr->operands[1], &rest);
    int64_t constant = expr->operands[0]->value - offset;
    return offset && fits(expr->type, constant)
               ? make_cast(unit, expr->type,
                           make_difference(unit, expr_integer(unit, expr->type, constant), rest))
               : expr;
}

static Expr *simplify_logic(Unit *unit, Expr *expr)
{
    Expr *left = expr->operands[0], *right = expr->operands[1];
    if (left->kind != EXPR_INTEGER) {
        // With no side effects, the order of the operands only guards the right one.
        left = right;
        right = expr->operands[0];
    }
    if (left->kind != EXPR_INTEGER)
        return expr;
    if ((left->value != 0) == (expr->op == OP_OR))
        return expr_integer(unit, expr->type, expr->op == OP_OR);
    if (right->kind == EXPR_INTEGER)
        return expr_integer(unit, expr->type, right->value != 0);
    return is_comparison(right) ? right : expr;
}

static bool is_null(const Expr *pointer)
{
    return pointer->kind == EXPR_CAST ? is_null(pointer->operands[0]) : is_constant(pointer, 0);
}

static Expr *simplify_binary(Unit *unit, Expr *expr)
{
    Expr *left = expr->operands[0], *right = expr->operands[1];
    if (expr->op == OP_AND || expr->op == OP_OR)
        return simplify_logic(unit, expr);
    if ((expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL) &&
        ((row_at(left) && is_null(right)) || (row_at(right) && is_null(left))))
        return expr_integer(unit, expr->type, expr->op == OP_NOT_EQUAL);
    if (!type_is_integer(left->type) || !type_is_integer(right->type))
        return expr;
    int64_t value = 0;
    if (is_natural(left) && is_natural(right) &&
        evaluate(expr->op, left->value, right->value, &value) && fits(expr->type, value))
        return expr_integer(unit, expr->type, value);
    if (expr->op == OP_MULTIPLY && (is_constant(left, 0) || is_constant(right, 1)))
        return left;
    if (expr->op == OP_MULTIPLY && (is_constant(right, 0) || is_constant(left, 1)))
        return right;
    if (expr->op == OP_ADD && is_constant(left, 0))
        return right;
    if (expr->op == OP_SUBTRACT && is_constant(left, -1))
        return simplify_reversal(unit, expr);
    return simplify_offset(unit, expr);
}

static Expr *simplify_unary(Unit *unit, Expr *expr)
{
    Expr *operand = expr->operands[0];
    if (expr->op == OP_NOT && operand->kind == EXPR_INTEGER)
        return expr_integer(unit, expr->type, !operand->value);
    if (expr->op == OP_NOT && row_at(operand))
        return expr_integer(unit, expr->type, 0);
    if (expr->op != OP_NEGATE || expr->type->kind != TYPE_SIGNED)
        return expr;
    if (is_small(operand))
        return expr_integer(unit, expr->type, -operand->value);
    return operand->kind == EXPR_UNARY && operand->op == OP_NEGATE ? operand->operands[0] : expr;
}

Expr *make_step(Unit *unit, Expr *pointer, Expr *subscript, bool may_leave_row)
{
    Expr *element = expr_copy(unit, make_index(unit, pointer, subscript));
    element->is_by_pointer = element->kind == EXPR_INDEX;
    element->may_leave_row |= element->is_by_pointer && may_leave_row;
    return element;
}

// People take the address of an element, and not the row, to walk through several rows.
static Expr *simplify_index(Unit *unit, Expr *expr)
{
    Expr *base = expr->operands[0], *subscript = expr->operands[1];
    if (base->kind == EXPR_ADDRESS) {
        Expr *object = base->operands[0];
        if (object->kind == EXPR_INDEX)
            return make_step(unit, object->operands[0],
                             make_sum(unit, object->operands[1], subscript), true);
        return is_constant(subscript, 0) ? object : expr;
    }
    if (base->kind != EXPR_BINARY || (base->op != OP_ADD && base->op != OP_SUBTRACT))
        return expr;
    int side = base->operands[0]->type->kind == TYPE_POINTER ? 0 : 1;
    Expr *shift = base->operands[1 - side];
    subscript = base->op == OP_ADD ? make_sum(unit, shift, subscript)
                                   : make_difference(unit, subscript, shift);
    return make_step(unit, base->operands[side], subscript, expr->may_leave_row);
}

static Expr *simplify_cast(Unit *unit, Expr *expr)
{
    Expr *operand = expr->operands[0];
    if (expr->type == operand->type)
        return operand;
    if (expr->type->kind == TYPE_POINTER && operand->kind == EXPR_CAST &&
        operand->type->kind == TYPE_POINTER && operand->operands[0]->type == expr->type &&
        !type_is_variable(expr->type))
        return operand->operands[0];
    if (!type_is_integer(expr->type) || !type_is_integer(operand->type))
        return expr;
    Expr *simple = make_cast(unit, expr->type, operand);
    return simple->kind == EXPR_CAST && simple->operands[0] == operand ? expr : simple;
}

Expr *simplify_node(Unit *unit, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_BINARY:
        return simplify_binary(unit, expr);
    case EXPR_UNARY:
        return simplify_unary(unit, expr);
    case EXPR_INDEX:
        return simplify_index(unit, expr);
    case EXPR_CAST:
        return simplify_cast(unit, expr);
    case EXPR_CONDITIONAL:
        if (expr->operands[0]->kind == EXPR_INTEGER)
            return expr->operands[expr->operands[0]->value ? 1 : 2];
        return expr;
    default:
        return expr;
    }
}

Expr *simplified(Unit *unit, Expr *expr)
{
    Expr *copy = expr_copy(unit, expr);
    for (int k = 0; k < expr->operand_count; k++)
        copy->operands[k] = simplified(unit, expr->operands[k]);
    return simplify_node(unit, copy);
}

static const Type *common_type(Unit *unit, const Expr *left, const Expr *right)
{
    const Type *narrow = type_int(unit);
    bool suffices = type_contains(narrow, left->type) && type_contains(narrow, right->type);
    return suffices ? narrow : type_long(unit);
}

static Expr *combine(Unit *unit, Operator op, Expr *left, Expr *right)
{
    const Type *type = common_type(unit, left, right);
    Expr *expr =
        expr_binary(unit, type, op, make_cast(unit, type, left), make_cast(unit, type, right));
    if (is_comparison(expr))
        expr->type = type_int(unit);
    return simplify_binary(unit, expr);
}

// A constant that leaves the type of what it is combined with alone, where it can.
static Expr *narrowest(Unit *unit, int64_t value)
{
    return expr_integer(unit, fits(type_int(unit), value) ? type_int(unit) : type_long(unit),
                        value);
}

Expr *make_sum(Unit *unit, Expr *left, Expr *right)
{
    return combine(unit, OP_ADD, left, right);
}

Expr *make_difference(Unit *unit, Expr *left, Expr *right)
{
    return is_constant(left, 0) && right->type->kind == TYPE_SIGNED
               ? make_negation(unit, right)
               : combine(unit, OP_SUBTRACT, left, right);
}

Expr *make_product(Unit *unit, Expr *left, Expr *right)
{
    return combine(unit, OP_MULTIPLY, left, right);
}

Expr *make_division(Unit *unit, Expr *left, Expr *right)
{
    return combine(unit, OP_DIVIDE, left, right);
}

Expr *make_quotient(Unit *unit, Expr *left, int64_t divisor)
{
    return make_division(unit, left, narrowest(unit, divisor));
}

Expr *make_offset(Unit *unit, Expr *base, int64_t offset)
{
    return make_sum(unit, base, narrowest(unit, offset));
}

static Expr *make_unary(Unit *unit, const Type *type, Operator op, Expr *operand)
{
    Expr *expr = expr_new(unit, EXPR_UNARY, type, 1);
    expr->op = op;
    expr->operands[0] = operand;
    return simplify_unary(unit, expr);
}

Expr *make_negation(Unit *unit, Expr *operand)
{
    const Type *type = common_type(unit, operand, operand);
    return make_unary(unit, type, OP_NEGATE, make_cast(unit, type, operand));
}

Expr *make_comparison(Unit *unit, Operator op, Expr *left, Expr *right)
{
    return combine(unit, op, left, right);
}

static Expr *make_extreme(Unit *unit, Operator op, Expr *left, Expr *right)
{
    const Type *type = common_type(unit, left, right);
    return make_choice(unit, make_comparison(unit, op, left, right), make_cast(unit, type, left),
                       make_cast(unit, type, right));
}

Expr *make_minimum(Unit *unit, Expr *left, Expr *right)
{
    return make_extreme(unit, OP_LESS, left, right);
}

Expr *make_maximum(Unit *unit, Expr *left, Expr *right)
{
    return make_extreme(unit, OP_GREATER, left, right);
}

Expr *make_not(Unit *unit, Expr *condition)
{
    return make_unary(unit, type_int(unit), OP_NOT, condition);
}

Expr *make_truth(Unit *unit, Expr *condition)
{
    return is_comparison(condition) ? condition : make_not(unit, make_not(unit, condition));
}

Expr *make_call(Unit *unit, const char *name, const Type *result, Expr *const arguments[],
                int count)
{
    Expr *call = expr_new(unit, EXPR_CALL, result, count + 1);
    call->operands[0] = expr_new(unit, EXPR_FUNCTION, result, 0);
    call->operands[0]->function = unit_allocate(unit, sizeof(Function));
    call->operands[0]->function->name = name;
    for (int k = 0; k < count; k++)
        call->operands[k + 1] = arguments[k];
    return call;
}

Expr *make_and(Unit *unit, Expr *left, Expr *right)
{
    if (!left || !right)
        return left ? left : right;
    return simplify_logic(unit, expr_binary(unit, type_int(unit), OP_AND, left, right));
}

Expr *make_choice(Unit *unit, Expr *condition, Expr *if_true, Expr *if_false)
{
    Expr *expr = expr_new(unit, EXPR_CONDITIONAL, if_true->type, 3);
    expr->operands[0] = condition;
    expr->operands[1] = if_true;
    expr->operands[2] = if_false;
    return simplify_node(unit, expr);
}

Expr *make_index(Unit *unit, Expr *pointer, Expr *subscript)
{
    Expr *expr = expr_new(unit, EXPR_INDEX, pointer->type->element, 2);
    expr->operands[0] = pointer;
    expr->operands[1] = subscript;
    return simplify_index(unit, expr);
}

Expr *make_address(Unit *unit, Expr *lvalue)
{
    if (lvalue->type->kind == TYPE_ARRAY)
        return expr_cast(unit, type_pointer(unit, lvalue->type->element), lvalue);
    Expr *address = expr_new(unit, EXPR_ADDRESS, type_pointer(unit, lvalue->type), 1);
    address->operands[0] = lvalue;
    return address;
}

Expr *pointer_before(const Expr *pointer)
{
    const Expr *step = pointer->kind == EXPR_ADDRESS ? pointer->operands[0] : pointer;
    bool adds = step->kind == (step == pointer ? EXPR_BINARY : EXPR_INDEX);
    return adds && step->operands[0]->type == pointer->type ? step->operands[0] : NULL;
}

Expr *base_of(Expr *pointer)
{
    return pointer_before(pointer) ? base_of(pointer_before(pointer)) : pointer;
}

Expr *distance_from(Unit *unit, const Expr *origin, const Expr *pointer)
{
    if (expr_equal(origin, pointer))
        return make_long(unit, 0);
    Expr *nearer =
        pointer_before(pointer) ? distance_from(unit, origin, pointer_before(pointer)) : NULL;
    if (!nearer)
        return NULL;
    const Expr *step = pointer->kind == EXPR_ADDRESS ? pointer->operands[0] : pointer;
    return (step->op == OP_SUBTRACT ? make_difference : make_sum)(unit, nearer, step->operands[1]);
}

Expr *make_verbatim(Unit *unit, const Type *type, const char *text)
{
    Expr *expr = expr_new(unit, EXPR_OPAQUE, type, 0);
    expr->text = text;
    return expr;
}
