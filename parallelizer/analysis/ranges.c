#include "analysis/ranges.h"

#include "nest/algebra.h"

static isl_map *affine_values(Analysis *analysis, const Position *position, Expr *expr)
{
    isl_set *before = isl_set_copy(analysis->violations);
    isl_pw_aff *value = affine_value(analysis, position, expr);
    if (analysis->violations != before && !set_is_subset(analysis->violations, before))
        value = isl_pw_aff_free(value);
    isl_set_free(analysis->violations);
    analysis->violations = before;
    return value ? isl_map_intersect_domain(isl_map_from_pw_aff(value),
                                            isl_set_copy(position->domain))
                 : NULL;
}

static isl_map *any_values(const Position *position, const Type *type)
{
    isl_map *values =
        isl_map_add_dims(isl_map_from_domain(isl_set_copy(position->domain)), isl_dim_out, 1);
    if (type->kind != TYPE_SIGNED)
        values = isl_map_lower_bound_si(values, isl_dim_out, 0, 0);
    if (type->size >= (type->kind == TYPE_SIGNED ? 4 : 8))
        return values;
    return isl_map_upper_bound_val(
        values, isl_dim_out, 0,
        isl_val_int_from_si(isl_set_get_ctx(position->domain), type_highest(type)));
}

static isl_map *chosen_values(Analysis *analysis, const Position *position, const Expr *choice,
                              bool truth)
{
    bool is_exact = true;
    g_autoptr(isl_set) domain =
        affine_condition(analysis, position, choice->operands[0], truth, &is_exact);
    return possible_values(analysis, &(Position){position->loops, domain},
                           choice->operands[truth ? 1 : 2]);
}

static bool is_never_negative(isl_map *values)
{
    g_autoptr(isl_map) negative = isl_map_upper_bound_si(isl_map_copy(values), isl_dim_out, 0, -1);
    return map_is_empty(negative);
}

// Of x % y or x & y, which lie from 0 up to y if x or y, in turn, is not negative; or NULL.
static isl_map *reduced_values(Analysis *analysis, const Position *position, const Expr *expr)
{
    g_autoptr(isl_map) left = possible_values(analysis, position, expr->operands[0]);
    g_autoptr(isl_map) right = possible_values(analysis, position, expr->operands[1]);
    bool is_mask = expr->op == OP_BIT_AND;
    if (!is_never_negative(is_mask ? right : left))
        return NULL;
    isl_space *line = isl_space_set_alloc(analysis->isl, 0, 1);
    isl_map *sizes = isl_map_union(isl_map_copy(right), isl_map_neg(isl_map_copy(right)));
    isl_map *below = isl_map_apply_range(sizes, (is_mask ? isl_map_lex_ge : isl_map_lex_gt)(line));
    return isl_map_lower_bound_si(below, isl_dim_out, 0, 0);
}

static isl_map *values_by_parts(Analysis *analysis, const Position *position, const Expr *expr)
{
    Expr *const *operands = expr->operands;
    if (expr->kind == EXPR_CONDITIONAL)
        return isl_map_union(chosen_values(analysis, position, expr, true),
                             chosen_values(analysis, position, expr, false));
    if (expr->kind == EXPR_CAST && type_contains(expr->type, operands[0]->type))
        return possible_values(analysis, position, operands[0]);
    if (expr->kind != EXPR_BINARY)
        return NULL;
    if (expr->op == OP_REMAINDER || expr->op == OP_BIT_AND)
        return reduced_values(analysis, position, expr);
    if ((expr->op != OP_ADD && expr->op != OP_SUBTRACT) || expr->type->kind != TYPE_SIGNED)
        return NULL;
    isl_map *left = possible_values(analysis, position, operands[0]);
    isl_map *right = possible_values(analysis, position, operands[1]);
    return map_sum(left, expr->op == OP_ADD ? right : isl_map_neg(right));
}

isl_map *possible_values(Analysis *analysis, const Position *position, Expr *expr)
{
    isl_map *values = affine_values(analysis, position, expr);
    if (!values)
        values = values_by_parts(analysis, position, expr);
    return values ? values : any_values(position, expr->type);
}
