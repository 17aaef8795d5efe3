#include "schedule/lockstep.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/generators.h"
#include "schedule/recurrence.h"
#include "schedule/traits.h"

// What a prefix leaves of each lane's loop runs alone, so its strips are short.
enum { PREFIX_LANES = 32, WIDEST_WINDOW = 16, LARGEST_LANE_VARIABLE = 256 };

typedef struct {
    Node *node;
    LoopStyle style;
} Mark;

// A trial of one style for one loop.
typedef struct {
    Step *step;
    Unit *unit;
    Node *loop;
    LoopStyle style;
    GPtrArray *marks; // Mark: for the nodes inside that gain
    int width;
} Trial;

static bool resists_masking(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return is_reference(expr) || is_scalar_only(expr, NULL) || is_root(expr, NULL) ||
           expr->type->kind == TYPE_RECORD || expr->type->kind == TYPE_ARRAY ||
           divides_by_variable(expr, NULL);
}

// Whether a scope holds only arithmetic on variables, around loops that it leaves early, so that
// lanes can run through it under a mask.
static bool can_mask(const Node *scope)
{
    if (scope->kind != NODE_SCOPE || !nodes_have_loop(scope->body) ||
        nodes_any_expr(scope->body, resists_masking, NULL))
        return false;
    FOR_EACH (Node, node, scope->body)
        if (node->kind == NODE_SCOPE || nodes_any(node->body, is_compound, NULL) ||
            nodes_any(node->otherwise, is_compound, NULL))
            return false;
    return true;
}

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

static bool is_uneven_loop(const Node *node, const void *loop)
{
    return node->kind == NODE_LOOP && !has_uniform_header(node, loop);
}

// Neighbouring lanes share most of a range of which one end moves steadily.
static bool is_ragged(const Trial *trial, const Node *inner)
{
    const Loop *modelled = model_loop(trial->step->model, inner);
    return modelled->begin && modelled->end &&
           expr_any(inner->begin, differs_by_lane, trial->loop) !=
               expr_any(inner->end, differs_by_lane, trial->loop);
}

// A loop of a few iterations, or from -r to r, is too short to fill vectors itself.
static bool is_window(const Node *inner)
{
    const Expr *begin = strip_widening(inner->begin);
    return (loop_trip_count(inner) >= 0 && loop_trip_count(inner) <= WIDEST_WINDOW) ||
           (begin->kind == EXPR_UNARY && begin->op == OP_NEGATE &&
            expr_any(inner->end, is_same, begin->operands[0]));
}

typedef struct {
    const Node *loop, *inner;
    GPtrArray *parent; // the loop, as a list
} Rereading;

static bool changes_in_parent(const Expr *expr, const void *data)
{
    const Rereading *rereading = data;
    return expr->kind == EXPR_VARIABLE && expr->variable != rereading->inner->counter &&
           (nodes_write(rereading->parent, expr->variable) ||
            is_stored_by(expr, rereading->parent));
}

static bool is_reread(const Expr *expr, const void *data)
{
    const Rereading *rereading = data;
    return is_reference(expr) && type_is_arithmetic(expr->type) && expr_loads(expr) &&
           !expr->is_bit_field && expr_mentions(expr, rereading->loop->counter) &&
           expr_mentions(expr, rereading->inner->counter) &&
           !expr_any(expr, changes_in_parent, rereading);
}

// One loop's copies are in use at a time.
static bool has_deeper_loops(const Node *parent)
{
    FOR_EACH (Node, node, parent->body)
        if (nodes_have_loop(node->body) || nodes_have_loop(node->otherwise))
            return true;
    return false;
}

GPtrArray *reread_elements(Unit *unit, const Node *loop, const Node *parent, const Node *inner)
{
    GPtrArray *found = unit_list(unit);
    Rereading rereading = {loop, inner, list_of(unit, (Node *)parent)};
    if (parent == loop || parent->kind != NODE_LOOP || is_short_loop(parent) ||
        has_deeper_loops(parent) || node_any_expr(inner, changes_in_parent, &rereading))
        return found;
    FOR_EACH (Node, node, inner->body)
        if (node->value)
            find_sure(node->value, is_reread, &rereading, found);
    return found;
}

// The style with which an innermost loop gains, or LOOP_PLAIN.
static LoopStyle innermost_style(Trial *trial, const Node *parent, const Node *inner)
{
    const Model *model = trial->step->model;
    LoopStyle style = has_uniform_header(inner, trial->loop) ? LOOP_LOCKSTEP : LOOP_RAGGED;
    if (is_short_loop(inner) || nodes_any_expr(inner->body, is_scalar_only, NULL) ||
        (style == LOOP_RAGGED && !is_ragged(trial, inner)))
        return LOOP_PLAIN;
    if (trial->style == LOOP_INTERLEAVED)
        return is_chained(trial->step, inner) ? style : LOOP_PLAIN;
    if (!is_chained(trial->step, inner) && !is_window(inner) &&
        widest_stride(model, inner, inner, NULL) != STRIDE_OTHER)
        return LOOP_PLAIN;
    Stride across = widest_stride(model, inner, trial->loop, NULL);
    if (across == STRIDE_OTHER &&
        (style == LOOP_RAGGED ||
         widest_stride(model, inner, trial->loop,
                       reread_elements(trial->unit, trial->loop, parent, inner)) == STRIDE_OTHER))
        return LOOP_PLAIN;
    trial->width =
        MIN(trial->width,
            across == STRIDE_UNIT && style != LOOP_RAGGED ? STREAMING_LANES : COMPUTING_LANES);
    return across == STRIDE_OTHER ? LOOP_PACKED : style;
}

static bool scope_gains(Trial *trial, Node *scope)
{
    if (trial->style != LOOP_LANES || !can_mask(scope) ||
        nodes_any(scope->body, is_uneven_loop, trial->loop) ||
        nodes_escape(list_of(trial->unit, scope)))
        return false;
    trial->width = MASKED_LANES;
    return true;
}

static bool find_lockstep(Trial *trial, const Node *parent, const GPtrArray *nodes);

static LoopStyle style_inside(Trial *trial, const Node *parent, Node *node)
{
    if (node->kind == NODE_SCOPE)
        return scope_gains(trial, node) ? LOOP_LOCKSTEP : LOOP_PLAIN;
    if ((node->kind != NODE_LOOP && node->kind != NODE_IF) || node->style != LOOP_PLAIN)
        return LOOP_PLAIN;
    if (node->kind == NODE_LOOP && !nodes_have_loop(node->body))
        return innermost_style(trial, parent, node);
    // Lanes that drew in turn would leap back and forth in the sequence.
    if (!has_uniform_header(node, trial->loop) ||
        nodes_any_expr(list_of(trial->unit, node), is_lookup, NULL))
        return LOOP_PLAIN;
    bool gains = find_lockstep(trial, node, node->body);
    return find_lockstep(trial, node, node->otherwise) || gains ? LOOP_LOCKSTEP : LOOP_PLAIN;
}

// Whether the lanes gain from going through the nodes together; if so, adds the marks.
static bool find_lockstep(Trial *trial, const Node *parent, const GPtrArray *nodes)
{
    guint before = trial->marks->len;
    FOR_EACH (Node, node, nodes) {
        Mark *mark = unit_allocate(trial->unit, sizeof *mark);
        *mark = (Mark){node, style_inside(trial, parent, node)};
        if (mark->style != LOOP_PLAIN)
            g_ptr_array_add(trial->marks, mark);
    }
    return trial->marks->len > before;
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

static bool is_too_large_for_lanes(const Type *type)
{
    return type->size > LARGEST_LANE_VARIABLE || is_variable_array(type);
}

static bool variables_allow_lanes(const Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, loop, variable, step_keeps(step, variable))
                ? !keeps_order(loop, variable)
                : is_too_large_for_lanes(variable->type) && nodes_assign(loop->body, variable))
            return false;
    return !is_short_loop(loop) && !nodes_escape(loop->body);
}

bool can_run_in_lanes(Step *step, const Node *loop)
{
    return variables_allow_lanes(step, loop) && !carried_conflict(step->model, loop);
}

static Expr *find_total(const Trial *trial, Node *inner)
{
    const Model *model = trial->step->model;
    if (inner->kind != NODE_LOOP || nodes_have_loop(inner->body) || nodes_escape(inner->body))
        return NULL;
    FOR_EACH (Access, access, model->accesses)
        if (access->is_write && list_has(inner->body, access->node) && access->is_whole &&
            type_is_arithmetic(access->reference->type) && access_is_affine(access) &&
            is_invariant(access->reference, list_of(trial->unit, inner)) &&
            has_no_alias(model, inner, position_depth_of(&access->position, inner), access))
            return access->reference;
    return NULL;
}

// Whether each iteration of a loop around the strip streams through the same columns again.
static bool streams_again(const Trial *trial)
{
    const GPtrArray *loops = model_loop(trial->step->model, trial->loop)->position.loops;
    if (trial->loop->axis == NO_AXIS || loops->len < 2)
        return false;
    const Node *outer = loops->pdata[loops->len - 2];
    FOR_EACH (Access, access, trial->step->model->accesses) {
        if (position_depth_of(&access->position, trial->loop) < 0)
            continue;
        const Node *inner = access->position.loops->pdata[access->position.loops->len - 1];
        if (inner != trial->loop && access->array->dims > 1 &&
            !expr_mentions(access->reference, outer->counter) &&
            expr_mentions(access->reference, trial->loop->counter) &&
            expr_mentions(access->subscripts[0], inner->counter))
            return true;
    }
    return false;
}

static bool is_free(Step *step, const Node *loop, Node *node)
{
    GPtrArray *alone = list_of(step->analysis->nest->unit, node);
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (nodes_mention(alone, variable) && nodes_assign(loop->body, variable) &&
            (is_too_large_for_lanes(variable->type) ||
             outlives_iteration(step->body, loop, variable, step_keeps(step, variable))))
            return false;
    return !has_carried_conflict(step->model, loop, node);
}

GPtrArray *free_start_of(Step *step, const Node *loop)
{
    GPtrArray *start = unit_list(step->analysis->nest->unit);
    while (start->len < loop->body->len && is_free(step, loop, loop->body->pdata[start->len]))
        g_ptr_array_add(start, loop->body->pdata[start->len]);
    return start;
}

static bool runs_whole(Trial *trial)
{
    if (!variables_allow_lanes(trial->step, trial->loop))
        return false;
    if (!carried_conflict(trial->step->model, trial->loop))
        return true;
    Mark *first = trial->marks->pdata[0];
    if (first->node != independent_prefix(trial->step, trial->loop))
        return false;
    first->style = LOOP_PREFIX;
    g_ptr_array_set_size(trial->marks, 1);
    trial->width = MIN(trial->width, PREFIX_LANES);
    return true;
}

// As where each iteration ends by counting its outcome in a histogram.
static bool runs_start(Trial *trial)
{
    Node *loop = trial->loop;
    GPtrArray *start = free_start_of(trial->step, loop);
    g_ptr_array_set_size(trial->marks, 0);
    if (is_short_loop(loop) || nodes_escape(loop->body) || !find_lockstep(trial, loop, start))
        return false;
    loop->free_start = start->len;
    return true;
}

void try_lockstep(Step *step, Node *loop, LoopStyle style, bool only_start)
{
    Unit *unit = step->analysis->nest->unit;
    Trial trial = {step,
                   unit,
                   loop,
                   style,
                   unit_list(unit),
                   style == LOOP_LANES ? STREAMING_LANES : INTERLEAVED_LANES};
    if (!find_lockstep(&trial, loop, loop->body) || !(only_start ? runs_start : runs_whole)(&trial))
        return;
    if (style == LOOP_LANES && streams_again(&trial)) {
        step->panel_axis = loop->axis;
        trial.width = MIN(trial.width, COMPUTING_LANES);
    }
    loop->style = style;
    loop->width = trial.width;
    FOR_EACH (Mark, mark, trial.marks) {
        mark->node->style = mark->style;
        mark->node->total = find_total(&trial, mark->node);
    }
}
