#include "schedule/recurrence.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/generators.h"
#include "schedule/traits.h"

enum { LARGEST_SKEW = 4 };

// Whether a function of the pairs, as [first's counters, second's counters], is always positive.
static bool is_positive_over(const Conflict *conflict, int depth, const int weights[][2], int count,
                             long constant)
{
    int first_dims = isl_map_dim(conflict->pairs, isl_dim_in);
    isl_map *pairs =
        isl_map_order_lt(conflict_within(conflict, depth), isl_dim_in, depth, isl_dim_out, depth);
    g_autoptr(isl_set) points = isl_set_flatten(isl_map_wrap(pairs));
    isl_pw_aff *sum = affine_constant(points, constant);
    for (int k = 0; k < count; k++)
        for (int side = 0; side < 2; side++)
            if (weights[k][side])
                sum = isl_pw_aff_add(
                    sum, isl_pw_aff_mul(affine_constant(points, weights[k][side]),
                                        affine_dimension(points, side * first_dims + depth + k)));
    g_autoptr(isl_set) positive = isl_pw_aff_pos_set(sum);
    return set_is_subset(points, positive);
}

static bool lag_suffices(Step *step, const Node *loop, int skew)
{
    const int weights[][2] = {{-skew, skew}, {-1, 1}};
    const GPtrArray *conflicts = model_conflicts(step->model);
    FOR_EACH (Conflict, conflict, conflicts)
        if (loop_carries_conflict(loop, conflict)) {
            const Node *inner = node_inner_loop(loop);
            int depth = position_depth_of(&conflict->first->position, loop);
            if (position_depth_of(&conflict->first->position, inner) < 0 ||
                position_depth_of(&conflict->second->position, inner) < 0 ||
                !is_positive_over(conflict, depth, weights, 2, 0))
                return false;
        }
    return true;
}

static int wavefront_skew(Step *step, const Node *loop)
{
    const Node *inner = node_inner_loop(loop);
    if (!inner || nodes_have_loop(inner->body) || node_mentions(inner, loop->counter))
        return 0;
    for (int skew = 1; skew <= LARGEST_SKEW; skew++)
        if (lag_suffices(step, loop, skew))
            return skew;
    return 0;
}

static bool is_free_of_order(const Step *step, const Variable *variable)
{
    const Result *result = shared_result(step, variable);
    return result && is_commutative(step->analysis->nest->unit, result);
}

// Only a floating recurrence is slow enough to gain, and not if it must leap to each random number.
void try_wavefront(Step *step, Node *loop)
{
    const Node *inner = node_inner_loop(loop);
    if (!inner || is_short_loop(loop) || nodes_escape(loop->body) ||
        nodes_any_expr(inner->body, is_lookup, NULL) ||
        !nodes_any_expr(inner->body, is_floating, NULL) || !carried_conflict(step->model, inner))
        return;
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, inner, variable, step_keeps(step, variable)) &&
            !is_free_of_order(step, variable))
            return;
    loop->skew = wavefront_skew(step, loop);
    if (loop->skew) {
        loop->style = LOOP_WAVEFRONT;
        loop->width = INTERLEAVED_LANES;
    }
}

// The constant c of an inner loop that ends at counter + c, if it does.
static bool ends_at_counter(const Step *step, const Node *loop, const Node *inner, long *offset)
{
    const Loop *modelled = model_loop(step->model, inner);
    const Position *outer = &model_loop(step->model, loop)->position;
    if (!modelled->begin || !modelled->end ||
        !is_invariant(inner->begin, list_of(step->analysis->nest->unit, (Node *)loop)))
        return false;
    g_autoptr(isl_pw_aff) rest =
        isl_pw_aff_sub(isl_pw_aff_copy(modelled->end),
                       affine_dimension(outer->domain, (int)outer->loops->len - 1));
    return pw_aff_is_constant(rest, offset) && is_invariant(inner->end, loop->body);
}

// What an earlier iteration x leaves may reach only the inner loop from x + offset on, or later
// statements.
static bool prefix_is_untouched(Step *step, const Node *loop, const Node *inner, long offset,
                                const GPtrArray *earlier)
{
    const int weights[][2] = {{-1, 0}, {0, 1}};
    const GPtrArray *conflicts = model_conflicts(step->model);
    FOR_EACH (Conflict, conflict, conflicts) {
        if (!loop_carries_conflict(loop, conflict))
            continue;
        int depth = position_depth_of(&conflict->first->position, loop);
        bool is_inside = position_depth_of(&conflict->second->position, inner) >= 0;
        if (is_inside ? !is_positive_over(conflict, depth, weights, 2, 1 - offset)
                      : list_has(earlier, conflict->second->node))
            return false;
    }
    return true;
}

Node *independent_prefix(Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *before = unit_list(unit);
    FOR_EACH (Node, node, loop->body) {
        long offset = 0;
        if (node->kind == NODE_LOOP)
            return !nodes_have_loop(node->body) && ends_at_counter(step, loop, node, &offset) &&
                           prefix_is_untouched(step, loop, node, offset,
                                               nodes_flatten(unit, before))
                       ? node
                       : NULL;
        g_ptr_array_add(before, node);
    }
    return NULL;
}
