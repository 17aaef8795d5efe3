#include "schedule/ordered.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "schedule/axes.h"
#include "schedule/cost.h"

// The runtime tells tiles apart by the elements that they write.
static bool shows_in_writes(const Step *step, const GPtrArray *loops)
{
    FOR_EACH (Access, access, step->model->accesses) {
        if (!access->is_write)
            continue;
        const Node *loop = access->position.loops->pdata[position_depth(&access->position, loops)];
        if (!access_is_affine(access) || !expr_mentions(access->reference, loop->counter))
            return false;
    }
    return true;
}

static bool flows_forward(Step *step, const GPtrArray *loops)
{
    FOR_EACH (Result, result, step->results)
        if (!is_commutative(step->analysis->nest->unit, result))
            return false;
    return could_be_axis(step, loops) && shows_in_writes(step, loops) &&
           !conflict_across(step->model, loops, BACKWARD, NULL);
}

bool make_pipeline(Step *step, bool is_inside_out)
{
    if (!step_loop(step) || !find_results(step))
        return false;
    GPtrArray *candidates = candidates_of(step);
    if (is_inside_out)
        g_ptr_array_add(candidates, g_ptr_array_steal_index(candidates, 0));
    FOR_EACH (GPtrArray, loops, candidates)
        if (step->axes.count < 2 && flows_forward(step, loops))
            add_axis(step, loops);
    if (step->axes.count < 2) {
        remove_axes(step);
        return false;
    }
    step->is_uneven = is_uneven(step->analysis->nest, step->axes.loops[0]->pdata[0]);
    step->order = BPAR_PIPELINE;
    return true;
}

static bool reads_rows_along(const Step *step, const Node *rows, const Node *columns)
{
    bool does = false;
    FOR_EACH (Access, access, step->model->accesses) {
        if (!access_is_affine(access) || (access->is_write && access->array->dims > 1))
            return false;
        does |= access->array->dims == 2 && expr_mentions(access->subscripts[0], rows->counter) &&
                expr_mentions(access->subscripts[1], columns->counter);
    }
    return does;
}

void pass_through_rows(Step *step)
{
    Node *outer = step_loop(step), *inner = node_inner_loop(outer);
    if (!inner || step->model->loops->len != 2 || step->axes.count != 1 || step->results->len ||
        step->scratch->len || step->tallies->len || node_mentions(inner, outer->counter))
        return;
    GPtrArray *columns = step->axes.loops[0];
    Node *rows = outer->axis == NO_AXIS ? outer : inner;
    GPtrArray *passed = list_of(step->analysis->nest->unit, rows);
    if (is_narrow_loop(rows) || !reads_rows_along(step, rows, columns->pdata[0]) ||
        !could_be_axis(step, passed) || conflict_across(step->model, passed, BACKWARD, NULL))
        return;
    remove_axes(step);
    add_axis(step, passed);
    add_axis(step, columns);
    step->order = BPAR_PIPELINE;
    step->has_columns_apart = true;
}

// As in d[c] = d[c - w] for a falling c, where only a negative w would make a recurrence.
static bool needs_negative_parameter(const Conflict *conflict)
{
    g_autoptr(isl_set) values = isl_map_params(isl_map_copy(conflict->pairs));
    for (int k = 0; k < isl_set_dim(values, isl_dim_param); k++)
        values = isl_set_lower_bound_si(values, isl_dim_param, (unsigned)k, 0);
    return set_is_empty(values);
}

bool make_reading_ahead(Step *step)
{
    const Node *loop = step_loop(step);
    GPtrArray *doubtful = unit_list(step->analysis->nest->unit);
    if (!loop || !find_results(step) || !could_be_axis(step, step->body) ||
        !shows_in_writes(step, step->body))
        return false;
    const GPtrArray *conflicts = model_conflicts(step->model);
    FOR_EACH (Conflict, conflict, conflicts) {
        if (!conflict->first->is_write || !loop_carries_conflict(loop, conflict))
            continue;
        if (!needs_negative_parameter(conflict))
            return false;
        g_ptr_array_add(doubtful, conflict);
    }
    if (!plan_terms(step))
        return step->has_terms = false;
    FOR_EACH (Conflict, conflict, doubtful)
        analysis_forbid(step->analysis, isl_map_domain(isl_map_copy(conflict->pairs)));
    add_axis(step, list_of(step->analysis->nest->unit, step_loop(step)));
    step->is_uneven = is_uneven(step->analysis->nest, loop);
    step->order = BPAR_READS_AHEAD;
    step->obstacle = (Obstacle){0};
    return true;
}

bool make_row_pipeline(Step *step)
{
    if (step->model->loops->len != 1 || !enclosing_loop(step->analysis->nest->stmt) ||
        !find_results(step) || step->results->len || !flows_forward(step, step->body))
        return false;
    add_axis(step, list_of(step->analysis->nest->unit, step_loop(step)));
    step->order = BPAR_PIPELINE;
    return true;
}

bool make_relay(Step *step)
{
    if (!step_loop(step) || !can_cut(step, step->body) ||
        conflict_across(step->model, step->body, BACKWARD | FORWARD, NULL))
        return false;
    add_axis(step, list_of(step->analysis->nest->unit, step_loop(step)));
    step->order = BPAR_RELAY;
    return true;
}
