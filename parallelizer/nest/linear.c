#include "nest/linear.h"

#include "nest/algebra.h"
#include "nest/flow.h"

enum { WORD_BITS = 64, MODULUS_BITS = 32, MAY_BE_NEGATIVE = WORD_BITS + 1 };

typedef struct {
    Unit *unit;
    const Variable *state;
    const GPtrArray *nodes;
} Reader;

// A value whose lowest `exact` bits are those of multiplier * state + increment. 0 if it has none.
typedef struct {
    Expr *multiplier, *increment;
    int exact;
} Affine;

static int bits_of(const Type *type)
{
    return type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED ? 8 * (int)type->size : 0;
}

static uint64_t mask_of(int bits)
{
    return bits > 0 ? UINT64_MAX >> (WORD_BITS - MIN(bits, WORD_BITS)) : 0;
}

// ---- Words ----

// The expression as an unsigned long, which is a bare constant if it can be.
static Expr *as_word(Unit *unit, Expr *expr)
{
    const Expr *inner = strip_widening(expr);
    bool is_plain_cast =
        expr->kind == EXPR_CAST && expr->type->size == 8 && expr->operands[0]->kind == EXPR_INTEGER;
    inner = is_plain_cast ? expr->operands[0] : inner;
    return inner->kind == EXPR_INTEGER ? make_word(unit, (uint64_t)inner->value)
                                       : expr_cast(unit, type_integer(unit, 8, false), expr);
}

static Expr *wrapping(Unit *unit, Operator op, Expr *left, Expr *right)
{
    if (op == OP_MULTIPLY ? is_constant(left, 1) : op == OP_ADD && is_constant(left, 0))
        return right;
    if (op == OP_MULTIPLY ? is_constant(left, 0) : is_constant(right, 0))
        return left;
    if (left->kind != EXPR_INTEGER || right->kind != EXPR_INTEGER)
        return expr_binary(unit, left->type, op, left, right);
    uint64_t a = (uint64_t)left->value, b = (uint64_t)right->value;
    return make_word(unit, op == OP_ADD ? a + b : op == OP_SUBTRACT ? a - b : a * b);
}

// The positive constant on the right of such an operator, or 0.
static uint64_t constant_after(Unit *unit, const Expr *expr, Operator op)
{
    const Expr *right =
        expr->kind == EXPR_BINARY && expr->op == op ? as_word(unit, expr->operands[1]) : NULL;
    return right && right->kind == EXPR_INTEGER && right->value > 0 ? (uint64_t)right->value : 0;
}

// ---- Congruences ----

// How many low bits of its left operand `x & 0xffff` or an unsigned `x % 65536` keeps, or 0.
static int bits_kept(Unit *unit, const Expr *expr)
{
    uint64_t power = expr->type->kind == TYPE_UNSIGNED && constant_after(unit, expr, OP_REMAINDER)
                         ? constant_after(unit, expr, OP_REMAINDER)
                         : constant_after(unit, expr, OP_BIT_AND) + 1;
    return power & (power - 1) ? 0 : __builtin_ctzll(power);
}

// The value lies below 2 to this power, and is not negative.
static int width_of(Unit *unit, const Expr *expr)
{
    int bits = bits_of(expr->type), inner = bits_kept(unit, expr);
    if (!inner)
        inner = expr->kind == EXPR_CAST ? width_of(unit, expr->operands[0]) : MAY_BE_NEGATIVE;
    return inner < bits ? inner : expr->type->kind == TYPE_UNSIGNED ? bits : MAY_BE_NEGATIVE;
}

static Affine affine_form(const Reader *reader, Expr *expr);

static Affine affine_binary(const Reader *reader, const Expr *expr)
{
    Unit *unit = reader->unit;
    Affine left = affine_form(reader, expr->operands[0]);
    if (bits_kept(unit, expr))
        return (Affine){left.multiplier, left.increment, MIN(left.exact, bits_kept(unit, expr))};
    Affine right = affine_form(reader, expr->operands[1]);
    if (!left.multiplier || !left.increment || !right.multiplier || !right.increment)
        return (Affine){0};
    int exact = MIN(left.exact, right.exact);
    if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
        return (Affine){wrapping(unit, expr->op, left.multiplier, right.multiplier),
                        wrapping(unit, expr->op, left.increment, right.increment), exact};
    if (expr->op != OP_MULTIPLY)
        return (Affine){0};
    bool is_left_fixed = is_constant(left.multiplier, 0);
    Affine scaled = is_left_fixed ? right : left, factor = is_left_fixed ? left : right;
    return (Affine){wrapping(unit, OP_MULTIPLY, scaled.multiplier, factor.increment),
                    wrapping(unit, OP_MULTIPLY, scaled.increment, factor.increment),
                    is_constant(factor.multiplier, 0) ? exact : 0};
}

static Affine affine_form(const Reader *reader, Expr *expr)
{
    Unit *unit = reader->unit;
    if (!bits_of(expr->type))
        return (Affine){0};
    if (is_variable(expr, reader->state))
        return (Affine){make_word(unit, 1), make_word(unit, 0), WORD_BITS};
    if (is_invariant(expr, reader->nodes) && !expr_any(expr, may_trap, NULL))
        return (Affine){make_word(unit, 0), as_word(unit, expr), WORD_BITS};
    Affine form = expr->kind == EXPR_CAST     ? affine_form(reader, expr->operands[0])
                  : expr->kind == EXPR_BINARY ? affine_binary(reader, expr)
                                              : (Affine){0};
    form.exact = MIN(form.exact, bits_of(expr->type));
    return form;
}

static bool find_wrapping_step(const Reader *reader, Expr *formula, LinearStep *step)
{
    Affine form = affine_form(reader, formula);
    int width = MIN(width_of(reader->unit, formula), bits_of(reader->state->type));
    *step = (LinearStep){form.multiplier, form.increment, .mask = mask_of(width)};
    return form.exact >= width;
}

// The dividend is multiplier * state + increment itself while that stays below the result.
static uint64_t exact_bound(const Reader *reader, const Expr *dividend, int exact)
{
    int width = width_of(reader->unit, dividend);
    return width <= exact                     ? mask_of(width)
           : exact >= bits_of(dividend->type) ? mask_of(exact - 1)
                                              : 0;
}

static bool is_half_word(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && (uint64_t)expr->value <= mask_of(MODULUS_BITS);
}

static bool find_modular_step(const Reader *reader, const Expr *formula, LinearStep *step)
{
    uint64_t largest = mask_of(MODULUS_BITS);
    for (; formula->kind == EXPR_CAST && bits_of(formula->type); formula = formula->operands[0])
        largest = MIN(largest, (uint64_t)type_highest(formula->type));
    uint64_t modulus = constant_after(reader->unit, formula, OP_REMAINDER);
    Affine form = modulus ? affine_form(reader, formula->operands[0]) : (Affine){0};
    if (!form.exact || !is_half_word(form.multiplier) || !is_half_word(form.increment))
        return false;
    uint64_t bound = exact_bound(reader, formula->operands[0], form.exact);
    uint64_t multiplier = (uint64_t)form.multiplier->value;
    uint64_t increment = (uint64_t)form.increment->value;
    if (!multiplier || increment > bound)
        return false;
    *step = (LinearStep){form.multiplier, form.increment, modulus,
                         .largest_seed = MIN(largest, (bound - increment) / multiplier)};
    return modulus - 1 <= step->largest_seed;
}

// ---- Xorshifts ----

// For x ^ (x << k) or x ^ (x >> k), in either order: x, or else NULL.
static const Expr *shifted_operand(Unit *unit, const Expr *expr, int *shift)
{
    for (int side = 0; side < 2 && expr->kind == EXPR_BINARY && expr->op == OP_BIT_XOR; side++) {
        const Expr *plain = expr->operands[side], *moved = expr->operands[!side];
        uint64_t left = constant_after(unit, moved, OP_SHIFT_LEFT);
        uint64_t distance = left ? left : constant_after(unit, moved, OP_SHIFT_RIGHT);
        *shift = left ? (int)distance : -(int)distance;
        if (distance && distance < (uint64_t)bits_of(expr->type) &&
            expr_equal(moved->operands[0], plain))
            return plain;
    }
    return NULL;
}

static bool find_xorshift_step(const Reader *reader, const Expr *formula, LinearStep *step)
{
    const Type *type = reader->state->type;
    *step = (LinearStep){.mask = mask_of(bits_of(type))};
    for (int k = XORSHIFTS; formula && k-- > 0;)
        formula = shifted_operand(reader->unit, formula, &step->shifts[k]);
    return formula && is_variable(formula, reader->state) && type->kind == TYPE_UNSIGNED;
}

bool find_linear_step(Unit *unit, Expr *formula, const Variable *state, const GPtrArray *nodes,
                      LinearStep *step)
{
    Reader reader = {unit, state, nodes};
    return bits_of(state->type) && expr_mentions(formula, state) &&
           (find_wrapping_step(&reader, formula, step) ||
            find_modular_step(&reader, formula, step) ||
            find_xorshift_step(&reader, formula, step));
}
