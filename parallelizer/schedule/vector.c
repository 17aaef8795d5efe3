#include "schedule/vector.h"

#include "analysis/dependence.h"
#include "analysis/slope.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "schedule/cost.h"
#include "schedule/eager.h"
#include "schedule/lockstep.h"
#include "schedule/recurrence.h"
#include "schedule/traits.h"

static bool is_styled(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->style != LOOP_PLAIN && node->style != LOOP_BOUNDARY;
}

// Gives the style to the innermost loops that can take it.
static void spread_style(Step *step, const GPtrArray *nodes, LoopStyle style, bool only_start)
{
    FOR_EACH (Node, node, nodes) {
        if (node->style != LOOP_PLAIN)
            continue;
        spread_style(step, node->body, style, only_start);
        spread_style(step, node->otherwise, style, only_start);
        if (node->kind != NODE_LOOP || nodes_any(node->body, is_styled, NULL))
            continue;
        if (style == LOOP_WAVEFRONT)
            try_wavefront(step, node);
        else
            try_lockstep(step, node, style, only_start);
    }
}

// The promise of independence also covers a kernel's own arrays, and lets clang reorder any sum.
static bool may_promise_independence(Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (nodes_write(loop->body, variable) && !type_is_arithmetic(variable->type))
            return false;
    return !is_chained(step, loop) && !nodes_escape(loop->body) &&
           !nodes_any_expr(loop->body, is_scalar_only, NULL);
}

static bool is_idempotent(const Step *step, const Variable *variable)
{
    const Result *result = shared_result(step, variable);
    return result && (result->kind == RESULT_EXTREME || result->kind == RESULT_FUNCTION) &&
           is_commutative(step->analysis->nest->unit, result);
}

static bool is_repeatable(Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (loop_carries(loop, variable) && !is_idempotent(step, variable))
            return false;
    return !reads_own_writes(step->model, loop);
}

// An element that every iteration stores, each after the one before; or NULL.
static Expr *find_anchor(const Model *model, const Node *loop)
{
    FOR_EACH (Access, access, model->accesses) {
        int depth = position_depth_of(&access->position, loop);
        if (access->is_write && list_has(loop->body, access->node) &&
            type_is_arithmetic(access->reference->type) && !variable_of(access->reference) &&
            stride_along(model, access, loop) == STRIDE_UNIT && access_is_affine(access) &&
            find_slope(model, access, access->array->dims - 1, access->position.domain, depth)
                    .scale > 0)
            return access->reference;
    }
    return NULL;
}

// The iterations that lie that far after those of the set.
static isl_set *later(isl_set *set, int distance)
{
    int last = isl_set_dim(set, isl_dim_set) - 1;
    isl_multi_aff *back = isl_multi_aff_identity_on_domain_space(isl_set_get_space(set));
    isl_aff *counter = isl_aff_add_constant_si(isl_multi_aff_get_at(back, last), -distance);
    return isl_set_preimage_multi_aff(isl_set_copy(set), isl_multi_aff_set_at(back, last, counter));
}

static bool takes_parity(const Expr *expr, const void *counter)
{
    return expr->kind == EXPR_BINARY && (expr->op == OP_REMAINDER || expr->op == OP_BIT_AND) &&
           expr_mentions(expr, counter);
}

// As on one colour of a chessboard.
static bool alternates(Step *step, const Node *loop)
{
    const Node *only = loop->body->len == 1 ? loop->body->pdata[0] : NULL;
    if (!only || only->kind != NODE_IF || !only->body->len == !only->otherwise->len ||
        loop->counter->type->size < 4 || !expr_any(only->value, takes_parity, loop->counter))
        return false;
    const Position *inside = &model_loop(step->model, loop)->position;
    bool is_exact = true;
    g_autoptr(isl_set) taken =
        affine_condition(step->analysis, inside, only->value, only->body->len, &is_exact);
    g_autoptr(isl_set) next = isl_set_intersect(later(taken, 1), isl_set_copy(taken));
    g_autoptr(isl_set) apart = isl_set_intersect(isl_set_union(later(taken, 2), later(taken, -2)),
                                                 isl_set_copy(inside->domain));
    return is_exact && set_is_empty(next) && set_is_subset(apart, taken);
}

static void style_vector(Step *step, Node *loop)
{
    enum { LEAST_ALIGNED_TRIPS = 32 };
    if (alternates(step, loop)) {
        loop->style = LOOP_ALTERNATE;
        return;
    }
    loop->style = LOOP_VECTOR;
    loop->rows = guarded_rows(step, loop);
    if (loop_trip_count(loop) < 0 || loop_trip_count(loop) >= LEAST_ALIGNED_TRIPS)
        loop->anchor = find_anchor(step->model, loop);
    loop->is_repeatable = loop->anchor && is_repeatable(step, loop);
}

// Whether both its bounds are read from one array.
static bool is_compressed_row(const Node *loop)
{
    const Variable *starts = root_of(loop->begin);
    return starts && expr_loads(loop->begin) && expr_mentions(loop->end, starts);
}

static bool is_vector_work(const Step *step, Node *node)
{
    GPtrArray *alone = list_of(step->analysis->nest->unit, node);
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (!type_is_arithmetic(variable->type) && nodes_mention(alone, variable) &&
            nodes_write(step->body, variable))
            return false;
    return !nodes_any_expr(alone, is_scalar_only, NULL);
}

// A costly start, such as a distance before its bin is counted, can be vectorised on its own.
static void try_free_start(Step *step, Node *loop)
{
    enum { LEAST_COST = 20 };
    GPtrArray *start = free_start_of(step, loop);
    guint count = 0;
    while (count < start->len && is_vector_work(step, start->pdata[count]))
        count++;
    g_ptr_array_set_size(start, (int)count);
    if (nodes_cost(start) < LEAST_COST || nodes_escape(loop->body))
        return;
    loop->style = LOOP_LANES;
    loop->width = COMPUTING_LANES;
    loop->free_start = start->len;
}

static bool adds_rows_up(const Model *model, const Node *rows, const Node *columns)
{
    bool streams = false;
    FOR_EACH (Access, access, model->accesses)
        streams |= position_depth_of(&access->position, columns) >= 0 &&
                   expr_mentions(access->reference, rows->counter) &&
                   stride_along(model, access, columns) == STRIDE_UNIT;
    return streams && columns->anchor && !expr_mentions(columns->anchor, rows->counter);
}

// Several rows at once make several streams from memory, and the sums are stored less often.
static void try_jam(Step *step, Node *rows)
{
    enum { JAMMED_ROWS = 4, MOST_COST = 16 };
    Unit *unit = step->analysis->nest->unit;
    Node *columns = node_inner_loop(rows);
    if (!columns || columns->style != LOOP_VECTOR || is_short_loop(rows) ||
        node_mentions(columns, rows->counter) || expr_loads(columns->begin) ||
        expr_loads(columns->end) || (columns->rows && columns->rows->len) ||
        nodes_cost(columns->body) > MOST_COST || !adds_rows_up(step->model, rows, columns))
        return;
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, columns, variable, step_keeps(step, variable)))
            return;
    if (conflict_across(step->model, list_of(unit, columns), BACKWARD | FORWARD, NULL))
        return;
    rows->style = LOOP_JAMMED;
    rows->width = JAMMED_ROWS;
}

static void style_innermost(Step *step, const GPtrArray *nodes, bool is_in_lanes)
{
    FOR_EACH (Node, node, nodes) {
        if (node->style == LOOP_PRODUCT || node->style == LOOP_WAVEFRONT)
            continue;
        bool has_lanes = node->style == LOOP_LANES || node->style == LOOP_INTERLEAVED;
        style_innermost(step, node->body, is_in_lanes || has_lanes);
        style_innermost(step, node->otherwise, is_in_lanes);
        if (node->kind == NODE_LOOP && node->style == LOOP_PLAIN && !is_in_lanes)
            try_jam(step, node);
        if (node->kind != NODE_LOOP || node->style != LOOP_PLAIN || nodes_have_loop(node->body))
            continue;
        if (is_short_loop(node)) {
            node->style = LOOP_UNROLLED;
        } else if (is_compressed_row(node)) {
            node->style = LOOP_PREFETCHED;
        } else if (may_promise_independence(step, node)) {
            bool has_roots = !is_in_lanes && nodes_any_expr(node->body, is_root, NULL) &&
                             can_run_in_lanes(step, node);
            node->width = COMPUTING_LANES;
            if (has_roots)
                node->style = LOOP_LANES;
            else if (is_in_lanes)
                node->style = LOOP_VECTOR;
            else
                style_vector(step, node);
        } else if (!is_in_lanes) {
            try_free_start(step, node);
        }
    }
}

void choose_styles(Step *step)
{
    spread_style(step, step->body, LOOP_LANES, false);
    spread_style(step, step->body, LOOP_INTERLEAVED, false);
    spread_style(step, step->body, LOOP_WAVEFRONT, false);
    spread_style(step, step->body, LOOP_LANES, true);
    spread_style(step, step->body, LOOP_INTERLEAVED, true);
    style_innermost(step, step->body, false);
}
