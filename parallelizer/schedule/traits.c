#include "schedule/traits.h"

#include "analysis/dependence.h"
#include "analysis/slope.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"

Stride stride_along(const Model *model, const Access *access, const Node *loop)
{
    if (!expr_mentions(access->reference, loop->counter))
        return is_invariant(access->reference, loop->body) || access_is_affine(access)
                   ? STRIDE_NONE
                   : STRIDE_OTHER;
    int last = access->array->dims - 1;
    for (int d = 0; d <= last; d++)
        if (!access->values[d] || (d < last && expr_mentions(access->subscripts[d], loop->counter)))
            return STRIDE_OTHER;
    Slope slope = find_slope(model, access, last, access->position.domain,
                             position_depth_of(&access->position, loop));
    return access->is_whole && ABS(slope.scale) == 1 && slope.divisor == 1 ? STRIDE_UNIT
                                                                           : STRIDE_OTHER;
}

Stride widest_stride(const Model *model, const Node *inner, const Node *loop,
                     const GPtrArray *excused)
{
    Stride widest = STRIDE_NONE;
    FOR_EACH (Access, access, model->accesses)
        if (position_depth_of(&access->position, inner) >= 0 &&
            !(excused && find_equal(excused, access->reference) >= 0) &&
            (access->is_write ||
             !is_invariant(access->reference, list_of(model->analysis->nest->unit, (Node *)inner))))
            widest = MAX(widest, stride_along(model, access, loop));
    return widest;
}

const Result *shared_result(const Step *step, const Variable *variable)
{
    return step_is_shared(step) ? step_result(step, variable) : NULL;
}

// Whether the kernel's form of a result is one that compilers vectorise.
static bool is_vector_result(const Step *step, const Variable *variable)
{
    const Result *result = shared_result(step, variable);
    return result &&
           (result->kind == RESULT_FLOATING || is_commutative(step->analysis->nest->unit, result));
}

static bool scrambles(const Expr *expr, const void *variable)
{
    return expr->kind == EXPR_BINARY &&
           (expr->op == OP_MULTIPLY || expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT) &&
           expr_mentions(expr, variable);
}

// As a generator's or a hash's state is. Compilers can vectorise integers that only count.
static bool is_scrambled_by(const Node *node, const void *variable)
{
    return node->kind == NODE_ASSIGN && is_variable(node->target, variable) &&
           expr_any(node->value, scrambles, variable);
}

bool is_chained(Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (loop_carries(loop, variable) && !is_vector_result(step, variable) &&
            (!type_is_integer(variable->type) || nodes_any(loop->body, is_scrambled_by, variable)))
            return true;
    return carried_conflict(step->model, loop);
}

bool is_root(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return calls_function(expr, "sqrt") && expr->type->size <= 8;
}

bool is_scalar_only(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return (expr->kind == EXPR_CALL && !is_cheap_call(expr) && !is_root(expr, NULL)) ||
           expr->type->kind == TYPE_COMPLEX ||
           (expr->type->kind == TYPE_FLOATING && expr->type->size > 8);
}
