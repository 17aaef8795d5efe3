#include "schedule/plan.h"

#include "nest/algebra.h"
#include "nest/failure.h"
#include "nest/flow.h"
#include "schedule/axes.h"
#include "schedule/champion.h"
#include "schedule/cost.h"
#include "schedule/fission.h"
#include "schedule/handover.h"
#include "schedule/ordered.h"
#include "schedule/pairs.h"
#include "schedule/product.h"
#include "schedule/split.h"
#include "schedule/tune.h"

static int depth_of(const GPtrArray *nodes)
{
    int deepest = 0;
    FOR_EACH (Node, node, nodes) {
        int inner = MAX(depth_of(node->body), depth_of(node->otherwise));
        deepest = MAX(deepest, inner + (node->kind == NODE_REPEAT ||
                                        (node->kind == NODE_LOOP && !is_short_loop(node))));
    }
    return deepest;
}

static Step *step_for(const Plan *plan, GPtrArray *body)
{
    Step *step = step_new(plan->analysis, body, plan->live);
    if (make_parallel(step))
        mark_products(step);
    return step;
}

// What a way of cutting the nest up achieves.
typedef struct {
    GPtrArray *steps;
    int shared, products;
    int serial_depth; // of the deepest step that is not shared
} Outcome;

static Outcome try_pieces(const Plan *plan, const GPtrArray *pieces)
{
    Outcome outcome = {.steps = g_ptr_array_new_with_free_func(step_free)};
    if (!pieces || pieces->len < 2)
        return outcome;
    FOR_EACH (Node, piece, pieces) {
        Step *step = step_for(plan, list_of(plan->nest->unit, piece));
        g_ptr_array_add(outcome.steps, step);
        outcome.shared += step_is_shared(step);
        outcome.products += nodes_have_style(step->body, LOOP_PRODUCT);
        if (!step_is_shared(step))
            outcome.serial_depth = MAX(outcome.serial_depth, MAX(depth_of(step->body), 1));
    }
    return outcome;
}

static bool adopt_if(Plan *plan, Outcome outcome, bool is_better)
{
    GPtrArray *dropped = is_better ? plan->steps : outcome.steps;
    if (is_better)
        plan->steps = outcome.steps;
    g_ptr_array_unref(dropped);
    return is_better;
}

// Undoes the marks that planning the whole left on a copy of its tree.
static GPtrArray *unmarked(Unit *unit, GPtrArray *pieces)
{
    GPtrArray *nodes = nodes_flatten(unit, pieces);
    FOR_EACH (Node, node, nodes) {
        node->axis = NO_AXIS;
        node->style = LOOP_PLAIN;
    }
    return pieces;
}

static int dimension_along(const Access *access, const Node *loop)
{
    int d = 0;
    while (d < access->array->dims && !expr_mentions(access->subscripts[d], loop->counter))
        d++;
    return d;
}

// Blocks that write both a[i][j] and a[j][i] have boxes that overlap, although no element does.
static bool writes_mirrored(const Step *step)
{
    const Node *loop = step_loop(step);
    FOR_EACH (Access, one, step->model->accesses)
        FOR_EACH (Access, other, step->model->accesses)
            if (one->is_write && other->is_write && one->array == other->array &&
                dimension_along(one, loop) != dimension_along(other, loop))
                return true;
    return false;
}

// Small constants pick a component, such as a direction on a lattice, and not a place.
static bool lie_far_apart(const Step *step, const Expr *near, const Expr *far)
{
    enum { MOST_COMPONENTS = 32 };
    return near && far && near->kind == EXPR_INTEGER && is_invariant(far, step->body) &&
           (far->kind != EXPR_INTEGER || far->value - near->value > MOST_COMPONENTS);
}

// Such as a[0][j] and a[n - 1][j], which different ranks hold.
static bool writes_opposite_walls(const Step *step)
{
    FOR_EACH (Access, one, step->model->accesses)
        FOR_EACH (Access, other, step->model->accesses)
            for (int d = 0; one->is_write && other->is_write && one->array == other->array &&
                            d < one->array->dims;
                 d++)
                if (lie_far_apart(step, one->subscripts[d], other->subscripts[d]))
                    return (int)one->position.loops->len == step->axes.count;
    return false;
}

static bool writes_columns(const Step *step)
{
    const Node *loop = step_loop(step);
    FOR_EACH (Access, access, step->model->accesses)
        if (access->is_write && (access->array->dims != 2 || dimension_along(access, loop) != 1))
            return false;
    return step->axes.count == 1 && loop->axis == 0 && !step->results->len &&
           nodes_have_loop(loop->body);
}

// Ranks mostly hold rows. Sweeps down the columns can pass through them, with no transposition.
static void adopt_column_pipelines(Plan *plan, const Step *whole)
{
    Unit *unit = plan->nest->unit;
    Outcome outcome = {.steps = g_ptr_array_new_with_free_func(step_free)};
    GPtrArray *pieces = unmarked(unit, cut_statements(whole, false));
    FOR_EACH (Node, piece, pieces) {
        Step *step = step_new(plan->analysis, list_of(unit, piece), plan->live);
        g_ptr_array_add(outcome.steps, step);
        outcome.shared +=
            nodes_have_loop(piece->body) ? make_pipeline(step, true) : make_parallel(step);
    }
    adopt_if(plan, outcome, outcome.shared == (int)pieces->len);
}

// A parallel loop is still cut up to part writes that lie apart, to bare a matrix product, or to
// align its statements.
static void refine(Plan *plan, const Step *whole)
{
    Unit *unit = plan->nest->unit;
    bool is_apart = writes_mirrored(whole) || writes_opposite_walls(whole);
    if (is_apart ||
        (may_hold_product(whole->body) && !nodes_have_style(whole->body, LOOP_PRODUCT))) {
        Outcome outcome = try_pieces(plan, unmarked(unit, cut_statements(whole, true)));
        adopt_if(plan, outcome,
                 (is_apart ? outcome.shared : outcome.products) && !outcome.serial_depth);
    } else if (writes_columns(whole)) {
        adopt_column_pipelines(plan, whole);
    } else if (whole->model->loops->len == 1 && step_loop(whole)->body->len > 1) {
        GPtrArray *pieces = unmarked(unit, cut_statements(whole, false));
        if (pieces->len > 1 && gains_from_shifts(whole, pieces)) {
            Outcome outcome = try_pieces(plan, pieces);
            adopt_if(plan, outcome, !outcome.serial_depth);
        }
    }
}

// A deep piece that stays serial may hold parallel loops, which are better found as nests of their
// own.
static bool adopt_if_shared(Plan *plan, const GPtrArray *pieces, int most_serial_depth)
{
    Outcome outcome = try_pieces(plan, pieces);
    return adopt_if(plan, outcome, outcome.shared && outcome.serial_depth <= most_serial_depth);
}

// Working each pair out a second time pays on few ranks only if vectors do it.
static bool adopt_pairs(Plan *plan, Step *whole)
{
    PairLoops parts;
    if (!part_pairs(whole, &parts))
        return false;
    GPtrArray *pieces = list_of(plan->nest->unit, parts.own);
    g_ptr_array_insert(pieces, !parts.partners_are_first, parts.partners);
    Outcome outcome = try_pieces(plan, pieces);
    Step *partners = outcome.steps->pdata[!parts.partners_are_first];
    if (!outcome.serial_depth)
        tune_step(partners);
    return adopt_if(plan, outcome,
                    partners->tuned && nodes_have_style(partners->tuned->body, LOOP_LANES));
}

static bool adopt_champions(Plan *plan, const Step *whole)
{
    Outcome outcome = try_pieces(plan, name_champions(whole, plan->live));
    return adopt_if(plan, outcome, outcome.shared);
}

// The tied part may come apart further, as a gradient does from the sum of errors beside it.
static GPtrArray *pieces_of(const Plan *plan, const Handover *handover)
{
    Unit *unit = plan->nest->unit;
    Step *tied = step_new(plan->analysis, list_of(unit, handover->tied), plan->live);
    GPtrArray *pieces = cut_statements(tied, false);
    step_free(tied);
    g_ptr_array_insert(pieces, handover->is_tied_first ? -1 : 0, handover->free);
    return pieces;
}

// What stays serial must be small, and so must what is tied, or its inner loops do better alone.
static bool pays_for_handover(const Outcome *outcome, const Handover *handover)
{
    enum { MOST_TIED_PER_FREE = 4, LEAST_FREE_PER_SERIAL = 3 };
    double free = typical_cost(handover->free->body), serial = 0;
    FOR_EACH (Step, step, outcome->steps)
        serial += step_is_shared(step) ? 0 : typical_cost(step_loop(step)->body);
    return outcome->shared && LEAST_FREE_PER_SERIAL * serial <= free &&
           typical_cost(handover->tied->body) <= MOST_TIED_PER_FREE * free;
}

static bool adopt_handover(Plan *plan, Step *whole)
{
    Handover handover;
    if (!find_handover(whole, &handover))
        return false;
    Outcome outcome = try_pieces(plan, unmarked(plan->nest->unit, pieces_of(plan, &handover)));
    bool is_adopted = adopt_if(plan, outcome, pays_for_handover(&outcome, &handover));
    (is_adopted ? keep_handover : drop_handover)(plan->analysis, &handover);
    return is_adopted;
}

static void rescue(Plan *plan, Step *whole)
{
    if (!step_loop(whole) || adopt_champions(plan, whole) ||
        adopt_if_shared(plan, split_range(whole, step_loop(whole)), 0) ||
        adopt_pairs(plan, whole) || make_reading_ahead(whole) ||
        adopt_if_shared(plan, cut_statements(whole, false), 1) || adopt_handover(plan, whole))
        return;
    if (!make_row_pipeline(whole) && whole->model->loops->len > 1 && !make_pipeline(whole, false))
        adopt_if_shared(plan, cut_statements(whole, true), 1);
}

static GPtrArray *live_after_body(const Nest *nest)
{
    GPtrArray *live = unit_list(nest->unit);
    FOR_EACH (Variable, variable, nest->variables) {
        const Capture *capture = nest_capture_of(nest, variable);
        if (is_live_before(nest->epilogue, variable, capture && capture->is_output))
            g_ptr_array_add(live, variable);
    }
    return live;
}

Plan *plan_new(Nest *nest, isl_ctx *isl)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){nest, analysis_new(nest, isl), live_after_body(nest),
                   g_ptr_array_new_with_free_func(step_free), NULL};
    Step *whole = step_new(plan->analysis, nodes_copy(nest->unit, nest->body), plan->live);
    g_ptr_array_add(plan->steps, whole);
    plan->doubtful_loop = whole->model->doubtful_loop;
    if (plan->doubtful_loop || nest->obstacle.cause)
        return plan;
    if (remove_failure_guards(whole->body))
        step_remodel(whole);
    if (make_parallel(whole)) {
        mark_products(whole);
        refine(plan, whole);
    } else {
        rescue(plan, whole);
    }
    FOR_EACH (Step, step, plan->steps)
        if (!step_is_shared(step))
            make_relay(step);
        else if (step->order == BPAR_PARALLEL)
            pass_through_rows(step);
    return plan;
}

void plan_free(void *data)
{
    Plan *plan = data;
    g_ptr_array_unref(plan->steps);
    analysis_free(plan->analysis);
    g_free(plan);
}

bool plan_is_shared(const Plan *plan)
{
    FOR_EACH (Step, step, plan->steps)
        if (step_is_shared(step))
            return true;
    return false;
}
