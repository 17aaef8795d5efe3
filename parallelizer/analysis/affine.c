#include "analysis/affine.h"

#include "nest/algebra.h"
#include "nest/library.h"

// A remainder is split into its laps only for a modulus at least this large.
enum { LEAST_SPLIT_MODULUS = 8, LAPS = 3, MOST_PIECES = 16 };
typedef struct {
    Analysis *analysis;
    const GPtrArray *loops;
    isl_set *domain;
    isl_set **wrapped; // gets the iterations in which C and isl differ
} Conversion;

// A value that is congruent to C's modulo the size of its type, and equal to it if that is signed.
static isl_pw_aff *congruent(const Conversion *conversion, Expr *expr);
static isl_set *holds(const Conversion *conversion, Expr *condition);

static void note_wrapped(const Conversion *conversion, isl_set *iterations)
{
    *conversion->wrapped = isl_set_union(*conversion->wrapped, iterations);
}

static isl_pw_aff *within_type(const Conversion *conversion, isl_pw_aff *value, const Type *type)
{
    if (value && type->size < 8)
        note_wrapped(conversion,
                     outside(conversion->domain, value, type_lowest(type), type_highest(type)));
    else if (value && type->kind == TYPE_UNSIGNED)
        note_wrapped(conversion, isl_set_subtract(isl_set_copy(conversion->domain),
                                                  isl_pw_aff_nonneg_set(isl_pw_aff_copy(value))));
    return value;
}

static isl_pw_aff *exact(const Conversion *conversion, Expr *expr)
{
    isl_pw_aff *value = congruent(conversion, expr);
    return expr->type->kind == TYPE_UNSIGNED ? within_type(conversion, value, expr->type) : value;
}

static isl_pw_aff *convert_cast(const Conversion *conversion, Expr *cast)
{
    Expr *operand = cast->operands[0];
    if (!type_is_integer(operand->type) || cast->type->kind == TYPE_BOOL)
        return NULL;
    bool widens = cast->type->size > operand->type->size;
    isl_pw_aff *value = widens ? exact(conversion, operand) : congruent(conversion, operand);
    return cast->type->kind == TYPE_SIGNED && !widens ? within_type(conversion, value, cast->type)
                                                      : value;
}

static bool is_fixed(isl_pw_aff *value)
{
    return isl_pw_aff_n_piece(value) == 1 && isl_pw_aff_is_cst(value) == isl_bool_true;
}

// Periodic subscripts stay within a few laps, each of which is affine whatever the modulus is.
static isl_pw_aff *remainder_by_laps(const Conversion *conversion, isl_pw_aff *dividend,
                                     isl_pw_aff *modulus)
{
    isl_pw_aff *result = NULL;
    g_autoptr(isl_pw_aff) rest = isl_pw_aff_copy(dividend);
    for (int lap = 0; lap < LAPS; lap++) {
        isl_set *here =
            isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(rest)),
                              isl_pw_aff_lt_set(isl_pw_aff_copy(rest), isl_pw_aff_copy(modulus)));
        isl_pw_aff *piece = isl_pw_aff_intersect_domain(isl_pw_aff_copy(rest), here);
        result = result ? isl_pw_aff_union_add(result, piece) : piece;
        rest = isl_pw_aff_sub(rest, isl_pw_aff_copy(modulus));
    }
    g_autoptr(isl_set) beyond = isl_set_subtract(isl_set_copy(conversion->domain),
                                                 isl_pw_aff_domain(isl_pw_aff_copy(result)));
    g_autoptr(isl_set) small = isl_pw_aff_lt_set(
        isl_pw_aff_copy(modulus), affine_constant(conversion->domain, LEAST_SPLIT_MODULUS));
    if (!set_is_subset(beyond, small))
        return isl_pw_aff_free(result);
    note_wrapped(conversion, isl_set_copy(beyond));
    return result;
}

static isl_pw_aff *convert_division(const Conversion *conversion, Expr *expr)
{
    g_autoptr(isl_pw_aff) left = exact(conversion, expr->operands[0]);
    g_autoptr(isl_pw_aff) right = left ? exact(conversion, expr->operands[1]) : NULL;
    const Expr *divisor = expr->operands[1];
    bool is_constant = divisor->kind == EXPR_INTEGER;
    if (!right || (is_constant && divisor->value <= 0))
        return NULL;
    if (expr->op == OP_DIVIDE)
        return is_constant ? isl_pw_aff_tdiv_q(isl_pw_aff_copy(left), isl_pw_aff_copy(right))
                           : NULL;
    isl_pw_aff *laps = !is_constant || divisor->value >= LEAST_SPLIT_MODULUS
                           ? remainder_by_laps(conversion, left, right)
                           : NULL;
    return laps || !is_constant ? laps
                                : isl_pw_aff_tdiv_r(isl_pw_aff_copy(left), isl_pw_aff_copy(right));
}

static bool is_mask(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->value > 0 && expr->value < INT32_MAX &&
           !(expr->value & (expr->value + 1));
}

static isl_pw_aff *convert_bits(const Conversion *conversion, Expr *expr)
{
    const Expr *right = expr->operands[1];
    bool is_shift = right->kind == EXPR_INTEGER && right->value >= 0 && right->value < 31;
    if (expr->op == OP_BIT_AND ? !is_mask(right) : !is_shift)
        return NULL;
    isl_pw_aff *left =
        (expr->op == OP_SHIFT_RIGHT ? exact : congruent)(conversion, expr->operands[0]);
    if (!left)
        return NULL;
    isl_val *power = isl_val_int_from_si(
        conversion->analysis->isl, expr->op == OP_BIT_AND ? right->value + 1 : 1L << right->value);
    if (expr->op == OP_BIT_AND)
        return isl_pw_aff_mod_val(left, power);
    return expr->op == OP_SHIFT_LEFT ? isl_pw_aff_scale_val(left, power)
                                     : isl_pw_aff_floor(isl_pw_aff_scale_down_val(left, power));
}

static isl_pw_aff *convert_ring(const Conversion *conversion, Expr *expr)
{
    g_autoptr(isl_pw_aff) left = congruent(conversion, expr->operands[0]);
    g_autoptr(isl_pw_aff) right = left ? congruent(conversion, expr->operands[1]) : NULL;
    if (!right || (expr->op == OP_MULTIPLY && !is_fixed(left) && !is_fixed(right)))
        return NULL;
    return (expr->op == OP_ADD ? isl_pw_aff_add
            : expr->op == OP_SUBTRACT
                ? isl_pw_aff_sub
                : isl_pw_aff_mul)(g_steal_pointer(&left), g_steal_pointer(&right));
}

static isl_pw_aff *convert_truth(const Conversion *conversion, Expr *condition)
{
    isl_set *set = holds(conversion, condition);
    return set ? isl_set_indicator_function(set) : NULL;
}

static isl_pw_aff *convert_binary(const Conversion *conversion, Expr *expr)
{
    switch (expr->op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        return convert_ring(conversion, expr);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return convert_division(conversion, expr);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_BIT_AND:
        return convert_bits(conversion, expr);
    default:
        return is_comparison(expr) || expr->op == OP_AND || expr->op == OP_OR
                   ? convert_truth(conversion, expr)
                   : NULL;
    }
}

// The arm's value in the iterations that take it, which are consumed.
static isl_pw_aff *convert_arm(const Conversion *conversion, Expr *arm, isl_set *taken)
{
    g_autoptr(isl_set) domain =
        isl_set_intersect(isl_set_copy(taken), isl_set_copy(conversion->domain));
    Conversion narrowed = *conversion;
    narrowed.domain = domain;
    return isl_pw_aff_intersect_domain(congruent(&narrowed, arm), taken);
}

static isl_pw_aff *convert_choice(const Conversion *conversion, Expr *expr)
{
    isl_set *set = holds(conversion, expr->operands[0]);
    if (!set)
        return NULL;
    isl_pw_aff *if_true = convert_arm(conversion, expr->operands[1], isl_set_copy(set));
    return isl_pw_aff_union_add(
        if_true, convert_arm(conversion, expr->operands[2], isl_set_complement(set)));
}

static isl_pw_aff *convert_absolute(const Conversion *conversion, const Expr *call)
{
    isl_pw_aff *value = exact(conversion, call->operands[1]);
    isl_pw_aff *negation = isl_pw_aff_neg(isl_pw_aff_copy(value));
    return value ? isl_pw_aff_max(value, negation) : NULL;
}

static isl_pw_aff *convert_counter(const Conversion *conversion, const Variable *variable)
{
    for (guint k = 0; k < conversion->loops->len; k++)
        if (((Node *)conversion->loops->pdata[k])->counter == variable)
            return affine_dimension(conversion->domain, (int)k);
    return NULL;
}

static isl_pw_aff *convert_by_kind(const Conversion *conversion, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER: {
        // A large unsigned constant is most often a small negative one, converted.
        bool is_negative = expr->type->size == 4 && expr->value > UINT32_MAX - INT16_MAX;
        return affine_constant(conversion->domain,
                               is_negative ? (int32_t)expr->value : expr->value);
    }
    case EXPR_VARIABLE:
        return convert_counter(conversion, expr->variable);
    case EXPR_CAST:
        return convert_cast(conversion, expr);
    case EXPR_BINARY:
        return convert_binary(conversion, expr);
    case EXPR_CONDITIONAL:
        return convert_choice(conversion, expr);
    case EXPR_CALL:
        return calls_function(expr, "abs") || calls_function(expr, "labs")
                   ? convert_absolute(conversion, expr)
                   : NULL;
    case EXPR_UNARY:
        if (expr->op == OP_NOT)
            return convert_truth(conversion, expr);
        return expr->op == OP_NEGATE ? isl_pw_aff_neg(congruent(conversion, expr->operands[0]))
                                     : NULL;
    default:
        return NULL;
    }
}

static isl_pw_aff *congruent(const Conversion *conversion, Expr *expr)
{
    if (!type_is_integer(expr->type))
        return NULL;
    isl_pw_aff *value = convert_by_kind(conversion, expr);
    if (value && isl_pw_aff_n_piece(value) > 1)
        value = isl_pw_aff_coalesce(isl_pw_aff_gist(value, isl_set_copy(conversion->domain)));
    if (value && isl_pw_aff_n_piece(value) > MOST_PIECES)
        value = isl_pw_aff_free(value);
    if (!value && is_parameter(conversion->analysis, expr))
        return parameter_value(conversion->analysis, conversion->domain, expr);
    return value;
}

static isl_set *compare(const Conversion *conversion, Expr *expr)
{
    static isl_set *(*const relations[])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LESS] = isl_pw_aff_lt_set,    [OP_LESS_EQUAL] = isl_pw_aff_le_set,
        [OP_GREATER] = isl_pw_aff_gt_set, [OP_GREATER_EQUAL] = isl_pw_aff_ge_set,
        [OP_EQUAL] = isl_pw_aff_eq_set,   [OP_NOT_EQUAL] = isl_pw_aff_ne_set};
    isl_pw_aff *left = exact(conversion, expr->operands[0]);
    return left ? relations[expr->op](left, exact(conversion, expr->operands[1])) : NULL;
}

static bool is_logic(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR);
}

static bool is_negation(const Expr *expr)
{
    return expr->kind == EXPR_UNARY && expr->op == OP_NOT;
}

static isl_set *holds(const Conversion *conversion, Expr *condition)
{
    if (is_comparison(condition))
        return compare(conversion, condition);
    if (is_negation(condition))
        return isl_set_complement(holds(conversion, condition->operands[0]));
    if (!is_logic(condition))
        return isl_pw_aff_non_zero_set(exact(conversion, condition));
    isl_set *left = holds(conversion, condition->operands[0]);
    return (condition->op == OP_AND ? isl_set_intersect : isl_set_union)(
        left, holds(conversion, condition->operands[1]));
}

static isl_pw_aff *convert_assuming(Analysis *analysis, const Position *position, Expr *expr,
                                    bool may_wrap)
{
    g_autoptr(isl_set) wrapped = isl_set_empty(isl_set_get_space(position->domain));
    Conversion conversion = {analysis, position->loops, position->domain, &wrapped};
    isl_pw_aff *value = (may_wrap ? congruent : exact)(&conversion, expr);
    if (!value || set_is_empty(wrapped))
        return value;
    g_autoptr(isl_set) safe = isl_set_subtract(isl_set_params(isl_set_copy(position->domain)),
                                               isl_set_params(isl_set_copy(wrapped)));
    if (!analysis_allows(analysis, safe))
        return isl_pw_aff_free(value);
    analysis_forbid(analysis, g_steal_pointer(&wrapped));
    return value;
}

isl_pw_aff *affine_value(Analysis *analysis, const Position *position, Expr *expr)
{
    return convert_assuming(analysis, position, expr, false);
}

isl_pw_aff *affine_subscript(Analysis *analysis, const Position *position, Expr *expr)
{
    return convert_assuming(analysis, position, expr, expr->type->size == 8);
}

// Where C and isl differ, the condition may go either way.
static isl_set *atomic_condition(Analysis *analysis, const Position *position, Expr *condition,
                                 bool truth, bool *is_exact)
{
    g_autoptr(isl_set) wrapped = isl_set_empty(isl_set_get_space(position->domain));
    isl_set *set =
        holds(&(Conversion){analysis, position->loops, position->domain, &wrapped}, condition);
    if (!set && is_parameter(analysis, condition))
        set = isl_pw_aff_non_zero_set(parameter_value(analysis, position->domain, condition));
    g_autoptr(isl_set) possible =
        isl_set_intersect_params(isl_set_copy(wrapped), isl_set_copy(analysis->context));
    bool may_wrap = !set_is_empty(possible);
    *is_exact &= set && !may_wrap;
    if (!set)
        return isl_set_copy(position->domain);
    set = (truth ? isl_set_intersect : isl_set_subtract)(isl_set_copy(position->domain), set);
    return may_wrap ? isl_set_union(set, g_steal_pointer(&wrapped)) : set;
}

isl_set *affine_condition(Analysis *analysis, const Position *position, Expr *condition, bool truth,
                          bool *is_exact)
{
    if (is_negation(condition))
        return affine_condition(analysis, position, condition->operands[0], !truth, is_exact);
    if (!is_logic(condition))
        return atomic_condition(analysis, position, condition, truth, is_exact);
    isl_set *left = affine_condition(analysis, position, condition->operands[0], truth, is_exact);
    isl_set *right = affine_condition(analysis, position, condition->operands[1], truth, is_exact);
    return isl_set_coalesce(
        ((condition->op == OP_AND) == truth ? isl_set_intersect : isl_set_union)(left, right));
}
