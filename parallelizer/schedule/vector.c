#include "schedule/vector.h"

#include "analysis/dependence.h"
#include "analysis/slope.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"
#include "schedule/recurrence.h"

// Streams through memory want long strips; arithmetic wants a few vectors, and a mask even fewer,
// since a strip lasts as long as its slowest lane.
enum {
    STREAMING_LANES = 512,
    COMPUTING_LANES = 64,
    MASKED_LANES = 32,
    INTERLEAVED_LANES = 8,
    PREFIX_LANES = 32
};

typedef enum { STRIDE_NONE, STRIDE_UNIT, STRIDE_OTHER } Stride;

static Stride stride_of(const Model *model, const Access *access, const Node *loop)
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

// The widest stride, along `loop`, of the accesses that move with `inner`.
static Stride widest_stride(const Model *model, const Node *inner, const Node *loop)
{
    Stride widest = STRIDE_NONE;
    FOR_EACH (Access, access, model->accesses)
        if (position_depth_of(&access->position, inner) >= 0 &&
            (access->is_write ||
             !is_invariant(access->reference, list_of(model->analysis->nest->unit, (Node *)inner))))
            widest = MAX(widest, stride_of(model, access, loop));
    return widest;
}

// Whether the kernel's form of a result is one that compilers vectorise.
static bool is_vector_result(const Step *step, const Variable *variable)
{
    const Result *result = step_is_shared(step) ? step_result(step, variable) : NULL;
    return result &&
           (result->kind == RESULT_FLOATING || is_commutative(step->analysis->nest->unit, result));
}

static bool is_chained(Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (loop_carries(loop, variable) && !is_vector_result(step, variable) &&
            !type_is_integer(variable->type))
            return true;
    return carried_conflict(step->model, loop);
}

bool is_root(const Expr *expr, G_GNUC_UNUSED const void *unused)
{
    return calls_function(expr, "sqrt") && expr->type->size <= 8;
}

static bool is_scalar_only(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return (expr->kind == EXPR_CALL && !is_cheap_call(expr) && !is_root(expr, NULL)) ||
           expr->type->kind == TYPE_COMPLEX ||
           (expr->type->kind == TYPE_FLOATING && expr->type->size > 8);
}

static bool may_trap(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return is_reference(expr) || is_scalar_only(expr, NULL) || is_root(expr, NULL) ||
           expr->type->kind == TYPE_RECORD || expr->type->kind == TYPE_ARRAY ||
           (expr->kind == EXPR_BINARY && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) &&
            type_is_integer(expr->type) && expr->operands[1]->kind != EXPR_INTEGER);
}

static bool is_compound(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_LOOP || node->kind == NODE_REPEAT || node->kind == NODE_SCOPE;
}

// Whether a scope holds only arithmetic on variables, around loops that it leaves early, so that
// lanes can run through it under a mask.
static bool can_mask(const Node *scope)
{
    if (scope->kind != NODE_SCOPE || !nodes_have_loop(scope->body) ||
        nodes_any_expr(scope->body, may_trap, NULL))
        return false;
    FOR_EACH (Node, node, scope->body)
        if (node->kind == NODE_SCOPE || nodes_any(node->body, is_compound, NULL) ||
            nodes_any(node->otherwise, is_compound, NULL))
            return false;
    return true;
}

// A trial of one style for one loop.
typedef struct {
    Step *step;
    Node *loop;
    LoopStyle style;
    GPtrArray *lockstep; // Node: the inner loops that gain
    int width;
} Trial;

static bool differs_by_lane(const Expr *expr, const void *data)
{
    const Node *loop = data;
    return expr->kind == EXPR_VARIABLE &&
           (expr->variable == loop->counter || nodes_assign(loop->body, expr->variable));
}

static bool has_uniform_header(const Node *node, const void *loop)
{
    return !expr_any(node->begin, differs_by_lane, loop) &&
           !expr_any(node->end, differs_by_lane, loop) &&
           !expr_any(node->value, differs_by_lane, loop);
}

static bool has_ragged_loop(const Node *node, const void *loop)
{
    return node->kind == NODE_LOOP && !has_uniform_header(node, loop);
}

static bool innermost_gains(Trial *trial, const Node *inner)
{
    const Model *model = trial->step->model;
    if (nodes_any_expr(inner->body, is_scalar_only, NULL))
        return false;
    if (trial->style == LOOP_INTERLEAVED)
        return is_chained(trial->step, inner);
    Stride across = widest_stride(model, inner, trial->loop);
    if (across == STRIDE_OTHER ||
        (!is_chained(trial->step, inner) && widest_stride(model, inner, inner) != STRIDE_OTHER))
        return false;
    trial->width = MIN(trial->width, across == STRIDE_UNIT ? STREAMING_LANES : COMPUTING_LANES);
    return true;
}

// Whether the lanes gain from going through the nodes together; if so, lists the loops in them.
static bool find_lockstep(Trial *trial, const GPtrArray *nodes)
{
    bool gains = false;
    FOR_EACH (Node, node, nodes) {
        bool here = false;
        if (node->kind == NODE_SCOPE) {
            here = trial->style == LOOP_LANES && can_mask(node) &&
                   !nodes_any(node->body, has_ragged_loop, trial->loop) &&
                   !nodes_escape(list_of(trial->step->analysis->nest->unit, node));
            trial->width = here ? MASKED_LANES : trial->width;
        } else if (node->kind == NODE_IF && has_uniform_header(node, trial->loop)) {
            here = find_lockstep(trial, node->body);
            here |= find_lockstep(trial, node->otherwise);
        } else if (node->kind == NODE_LOOP && node->style == LOOP_PLAIN &&
                   has_uniform_header(node, trial->loop)) {
            here = nodes_have_loop(node->body)
                       ? find_lockstep(trial, node->body)
                       : !is_short_loop(node) && innermost_gains(trial, node);
        }
        if (here)
            g_ptr_array_add(trial->lockstep, node);
        gains |= here;
    }
    return gains;
}

// A variable that outlives an iteration keeps its order if only one plain statement uses it.
static bool keeps_order(const Node *loop, const Variable *variable)
{
    int users = 0;
    FOR_EACH (Node, node, loop->body) {
        if (!node_mentions(node, variable) && !nodes_mention(node->body, variable) &&
            !nodes_mention(node->otherwise, variable))
            continue;
        bool is_plain = !is_compound(node, NULL) && !nodes_any(node->body, is_compound, NULL) &&
                        !nodes_any(node->otherwise, is_compound, NULL) &&
                        !nodes_any_expr(node->body, is_root, NULL) &&
                        !nodes_any_expr(node->otherwise, is_root, NULL);
        users += is_plain ? 1 : 2;
    }
    return users <= 1;
}

static bool variables_allow_lanes(const Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, loop, variable, step_keeps(step, variable)) &&
            !keeps_order(loop, variable))
            return false;
    return !is_short_loop(loop) && !nodes_escape(loop->body);
}

static bool can_run_in_lanes(Step *step, const Node *loop)
{
    return variables_allow_lanes(step, loop) && !carried_conflict(step->model, loop);
}

// What is left of each lane's inner loop runs alone, so the strips are short.
static bool try_prefix(Trial *trial)
{
    Node *inner = variables_allow_lanes(trial->step, trial->loop)
                      ? independent_prefix(trial->step, trial->loop)
                      : NULL;
    if (!inner || !innermost_gains(trial, inner))
        return false;
    inner->style = LOOP_PREFIX;
    trial->width = MIN(trial->width, PREFIX_LANES);
    return true;
}

static bool is_free_of_order(const Step *step, const Variable *variable)
{
    const Result *result = step_is_shared(step) ? step_result(step, variable) : NULL;
    return result && is_commutative(step->analysis->nest->unit, result);
}

// Only a floating recurrence is slow enough to gain.
static bool try_wavefront(Step *step, Node *loop)
{
    const Node *inner = node_inner_loop(loop);
    if (!inner || is_short_loop(loop) || nodes_escape(loop->body) ||
        !nodes_any_expr(inner->body, is_floating, NULL) || !carried_conflict(step->model, inner))
        return false;
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, inner, variable, step_keeps(step, variable)) &&
            !is_free_of_order(step, variable))
            return false;
    loop->skew = wavefront_skew(step, loop);
    loop->width = INTERLEAVED_LANES;
    return loop->skew > 0;
}

static void try_style(Step *step, Node *loop, LoopStyle style)
{
    if (style == LOOP_WAVEFRONT) {
        loop->style = try_wavefront(step, loop) ? style : LOOP_PLAIN;
        return;
    }
    Trial trial = {step, loop, style, unit_list(step->analysis->nest->unit),
                   style == LOOP_LANES ? STREAMING_LANES : INTERLEAVED_LANES};
    if (find_lockstep(&trial, loop->body) ? !can_run_in_lanes(step, loop) : !try_prefix(&trial))
        return;
    loop->style = style;
    loop->width = trial.width;
    FOR_EACH (Node, node, trial.lockstep)
        node->style = LOOP_LOCKSTEP;
}

static bool is_styled(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->style != LOOP_PLAIN && node->style != LOOP_BOUNDARY;
}

// Gives the style to the innermost loops that can take it.
static void spread_style(Step *step, const GPtrArray *nodes, LoopStyle style)
{
    FOR_EACH (Node, node, nodes) {
        if (node->style != LOOP_PLAIN)
            continue;
        spread_style(step, node->body, style);
        spread_style(step, node->otherwise, style);
        if (node->kind == NODE_LOOP && !nodes_any(node->body, is_styled, NULL))
            try_style(step, node, style);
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

static void style_innermost(Step *step, const GPtrArray *nodes, bool is_in_lanes)
{
    FOR_EACH (Node, node, nodes) {
        if (node->style == LOOP_PRODUCT || node->style == LOOP_WAVEFRONT)
            continue;
        bool has_lanes = node->style == LOOP_LANES || node->style == LOOP_INTERLEAVED;
        style_innermost(step, node->body, is_in_lanes || has_lanes);
        style_innermost(step, node->otherwise, is_in_lanes);
        if (node->kind != NODE_LOOP || node->style != LOOP_PLAIN || nodes_have_loop(node->body))
            continue;
        if (is_short_loop(node)) {
            node->style = LOOP_UNROLLED;
        } else if (may_promise_independence(step, node)) {
            bool has_roots = !is_in_lanes && nodes_any_expr(node->body, is_root, NULL) &&
                             can_run_in_lanes(step, node);
            node->style = has_roots ? LOOP_LANES : LOOP_VECTOR;
            node->width = COMPUTING_LANES;
        }
    }
}

void choose_styles(Step *step)
{
    spread_style(step, step->body, LOOP_LANES);
    spread_style(step, step->body, LOOP_INTERLEAVED);
    spread_style(step, step->body, LOOP_WAVEFRONT);
    style_innermost(step, step->body, false);
}
