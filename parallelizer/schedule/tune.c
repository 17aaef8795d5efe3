#include "schedule/tune.h"

#include "schedule/axes.h"
#include "schedule/commute.h"
#include "schedule/eager.h"
#include "schedule/peel.h"
#include "schedule/split.h"
#include "schedule/vector.h"

typedef GPtrArray *Cutter(const Step *step, const Node *loop);

// Cuts the innermost loops or, with `is_outer`, the innermost of the others that can be cut.
static bool cut_loops(const Step *step, GPtrArray *nodes, Cutter *cut, bool is_outer)
{
    if (!nodes)
        return false;
    GPtrArray *kept = unit_list(step->analysis->nest->unit);
    bool changed = false;
    FOR_EACH (Node, node, nodes) {
        bool is_cut_inside =
            node->style == LOOP_PLAIN && cut_loops(step, node->body, cut, is_outer);
        bool is_next = node->kind == NODE_LOOP && node->style == LOOP_PLAIN && !is_cut_inside &&
                       !is_short_loop(node) && nodes_have_loop(node->body) == is_outer;
        GPtrArray *pieces = is_next ? cut(step, node) : NULL;
        changed |= pieces || is_cut_inside;
        list_append(kept, pieces ? pieces : list_of(step->analysis->nest->unit, node));
    }
    list_replace(nodes, kept);
    return changed;
}

// Whether the copy has the step's results. An extreme with companions needs its one update.
static bool has_results_of(Step *copy, const Step *step)
{
    if (!step_is_shared(step))
        return true;
    if (!find_results(copy) || copy->results->len != step->results->len)
        return false;
    FOR_EACH (Result, result, step->results) {
        const Result *own = step_result(copy, result->variable);
        if (!own || own->kind != result->kind || own->is_magnitude != result->is_magnitude ||
            own->is_negated != result->is_negated)
            return false;
    }
    return true;
}

static Step *cut_if_possible(Step *step, Cutter *cut, bool is_outer)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *before = nodes_copy(unit, step->body);
    if (!cut_loops(step, step->body, cut, is_outer))
        return step;
    Step *changed = step_like(step, step->body);
    if (!has_results_of(changed, step)) {
        step_free(changed);
        changed = step_like(step, before);
        has_results_of(changed, step);
    }
    step_free(step);
    return changed;
}

void tune_step(Step *step)
{
    if (step->tuned)
        return;
    Step *tuned = step_like(step, nodes_copy(step->analysis->nest->unit, step->body));
    // Lanes would spread the variables that a routine shares.
    if (nodes_any(step->body, is_routine, NULL)) {
        has_results_of(step->tuned = tuned, step);
        return;
    }
    if (advance_inner_loops(tuned))
        step_remodel(tuned);
    if (promote_totals(tuned))
        step_remodel(tuned);
    has_results_of(tuned, step);
    tuned = cut_if_possible(tuned, split_range, false);
    tuned = cut_if_possible(tuned, peel_window, true);
    step->tuned = cut_if_possible(tuned, peel_boundaries, false);
    choose_styles(step->tuned);
}

bool gains_from_tuning(const Step *step)
{
    const GPtrArray *body = step->tuned ? step->tuned->body : NULL;
    return nodes_have_style(body, LOOP_WAVEFRONT) || nodes_have_style(body, LOOP_PREFIX);
}
