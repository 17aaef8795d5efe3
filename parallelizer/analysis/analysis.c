#include "analysis/analysis.h"

#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/library.h"

// Past this many cases, a condition for the launch is widened to one without divisions.
enum { MOST_EXACT_PIECES = 8 };
// Parameters stay far enough from the ends of long that bounds can be computed from them.
static const int64_t LARGEST_PARAMETER = (int64_t)1 << 56;

Analysis *analysis_new(Nest *nest, isl_ctx *isl)
{
    Analysis *analysis = g_new(Analysis, 1);
    isl_space *space = isl_space_params_alloc(isl, 0);
    *analysis = (Analysis){.nest = nest,
                           .isl = isl,
                           .parameters = unit_list(nest->unit),
                           .context = isl_set_universe(isl_space_copy(space)),
                           .checks = unit_list(nest->unit),
                           .arrays = unit_list(nest->unit),
                           .multiples = unit_list(nest->unit)};
    analysis->violations = isl_set_empty(space);
    FOR_EACH (Expr, condition, nest->conditions)
        analysis_check(analysis, condition);
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    isl_set_free(analysis->context);
    isl_set_free(analysis->violations);
    g_free(analysis);
}

void analysis_forbid(Analysis *analysis, isl_set *points)
{
    isl_set *values = isl_set_coalesce(isl_set_compute_divs(isl_set_params(points)));
    if (isl_set_n_basic_set(values) > MOST_EXACT_PIECES)
        values = isl_set_remove_divs(values);
    g_autoptr(isl_set) possible =
        isl_set_intersect(isl_set_copy(values), isl_set_copy(analysis->context));
    if (set_is_empty(possible))
        isl_set_free(values);
    else
        analysis->violations = isl_set_coalesce(isl_set_union(analysis->violations, values));
}

bool analysis_allows(const Analysis *analysis, isl_set *points)
{
    g_autoptr(isl_set) possible =
        isl_set_intersect(isl_set_params(isl_set_copy(points)), isl_set_copy(analysis->context));
    return isl_set_is_subset(possible, analysis->violations) != isl_bool_true;
}

static bool is_unknown_at_launch(const Expr *expr, const void *data)
{
    const Nest *nest = data;
    if (expr->kind == EXPR_VARIABLE)
        return !is_shared_constant(expr->variable) && !nest_capture_of(nest, expr->variable) &&
               !nodes_write(nest->prologue, expr->variable);
    return expr->kind == EXPR_INDEX || (expr->kind == EXPR_CALL && !is_cheap_call(expr));
}

bool is_parameter(const Analysis *analysis, const Expr *expr)
{
    return type_is_integer(expr->type) && !expr_any(expr, is_unknown_at_launch, analysis->nest) &&
           is_invariant(expr, analysis->nest->body);
}

// The launch computes parameters that the loop might never reach, so no division may trap.
static void check_divisors(Analysis *analysis, const Expr *expr)
{
    for (int k = 0; k < expr->operand_count; k++)
        check_divisors(analysis, expr->operands[k]);
    if (!divides_by_variable(expr, NULL))
        return;
    Unit *unit = analysis->nest->unit;
    analysis_check(analysis,
                   make_comparison(unit, OP_GREATER, expr->operands[1], make_long(unit, 0)));
}

void analysis_check(Analysis *analysis, Expr *condition)
{
    check_divisors(analysis, condition);
    if ((condition->kind != EXPR_INTEGER || !condition->value) &&
        find_equal(analysis->checks, condition) < 0)
        g_ptr_array_add(analysis->checks, condition);
}

static isl_pw_aff *parameter_on(isl_set *domain, const Parameter *parameter)
{
    return isl_pw_aff_param_on_domain_id(
        isl_set_universe(isl_set_get_space(domain)),
        isl_id_alloc(isl_set_get_ctx(domain), parameter->name, NULL));
}

static void bound_parameter(Analysis *analysis, const Parameter *parameter)
{
    Unit *unit = analysis->nest->unit;
    const Type *type = parameter->value->type;
    if (type->size == 8) {
        Expr *size =
            make_comparison(unit, OP_LESS, parameter->value, make_long(unit, LARGEST_PARAMETER));
        Expr *sign = make_comparison(unit, OP_GREATER, parameter->value,
                                     make_long(unit, -LARGEST_PARAMETER));
        analysis_check(analysis, make_and(unit, sign, size));
        return;
    }
    g_autoptr(isl_set) all = isl_set_universe(isl_space_set_alloc(analysis->isl, 0, 0));
    g_autoptr(isl_pw_aff) value = parameter_on(all, parameter);
    analysis->context = isl_set_subtract(
        analysis->context,
        isl_set_params(outside(all, value, type_lowest(type), type_highest(type))));
}

static const Parameter *parameter_for(Analysis *analysis, Expr *value)
{
    FOR_EACH (Parameter, known, analysis->parameters)
        if (expr_equal(known->value, value))
            return known;
    Unit *unit = analysis->nest->unit;
    const char *stem = value->kind == EXPR_VARIABLE ? value->variable->name : "term";
    Parameter *parameter = unit_allocate(unit, sizeof *parameter);
    *parameter =
        (Parameter){value, nest_unique_name(analysis->nest, unit_format(unit, "%s_", stem))};
    g_ptr_array_add(analysis->parameters, parameter);
    check_divisors(analysis, value);
    bound_parameter(analysis, parameter);
    return parameter;
}

isl_pw_aff *parameter_value(Analysis *analysis, isl_set *domain, Expr *expr)
{
    return parameter_on(domain, parameter_for(analysis, expr));
}
