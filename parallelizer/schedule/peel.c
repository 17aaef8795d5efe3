#include "schedule/peel.h"

#include "nest/algebra.h"
#include "nest/propagate.h"

enum { WIDEST_MARGIN = 4, LAPS = 3 };

typedef struct {
    const Step *step;
    const Loop *loop;
    Position position; // of the node in hand, within the interior
    int simplified;
} Interior;

static bool is_never(const Interior *interior, Expr *condition, bool truth)
{
    Analysis *analysis = interior->step->analysis;
    bool is_exact = true;
    g_autoptr(isl_set) iterations =
        affine_condition(analysis, &interior->position, condition, truth, &is_exact);
    return !analysis_allows(analysis, iterations);
}

// The dividend less the laps that it always has behind it, or NULL.
static Expr *without_remainder(const Interior *interior, const Expr *remainder)
{
    Unit *unit = interior->step->analysis->nest->unit;
    Expr *rest = remainder->operands[0], *modulus = remainder->operands[1];
    for (int lap = 0; lap < LAPS; lap++) {
        Expr *is_inside =
            make_and(unit, make_comparison(unit, OP_GREATER_EQUAL, rest, make_long(unit, 0)),
                     make_comparison(unit, OP_LESS, rest, modulus));
        if (is_never(interior, is_inside, false))
            return rest;
        rest = expr_binary(unit, remainder->type, OP_SUBTRACT, rest, modulus);
    }
    return NULL;
}

static Expr *simplify_part(Expr *expr, void *data)
{
    Interior *interior = data;
    Unit *unit = interior->step->analysis->nest->unit;
    if (!expr_mentions(expr, interior->loop->node->counter))
        return expr;
    if (expr->kind != EXPR_BINARY || !type_is_integer(expr->operands[0]->type) || expr_loads(expr))
        return NULL;
    Expr *simple = expr->op == OP_REMAINDER ? without_remainder(interior, expr) : NULL;
    for (int truth = 0; truth < 2 && is_comparison(expr); truth++)
        if (is_never(interior, expr, !truth))
            simple = expr_integer(unit, expr->type, truth);
    interior->simplified += simple != NULL;
    return simple;
}

// `copies` mirrors `nodes`, which are the model's.
static void simplify_nodes(Interior *interior, const GPtrArray *nodes, GPtrArray *copies)
{
    Unit *unit = interior->step->analysis->nest->unit;
    for (guint k = 0; nodes && k < nodes->len; k++) {
        const Node *node = nodes->pdata[k];
        Node *copy = copies->pdata[k];
        node_rewrite(unit, copy, simplify_part, interior);
        Position outer = interior->position;
        if (node->kind == NODE_LOOP) {
            Position inner = model_loop(interior->step->model, node)->position;
            isl_set *within = isl_set_add_dims(isl_set_copy(outer.domain), isl_dim_set, 1);
            interior->position =
                (Position){inner.loops, isl_set_intersect(within, isl_set_copy(inner.domain))};
        }
        simplify_nodes(interior, node->body, copy->body);
        simplify_nodes(interior, node->otherwise, copy->otherwise);
        if (node->kind == NODE_LOOP)
            isl_set_free(interior->position.domain);
        interior->position = outer;
    }
    take_constant_branches(unit, copies);
}

// A copy of the loop with the margin taken off both ends. Counts what that simplifies.
static Node *interior_of(const Step *step, const Node *loop, Expr *margin, int *simplified)
{
    Unit *unit = step->analysis->nest->unit;
    Node *middle = node_copy(unit, loop);
    middle->begin = make_sum(unit, loop->begin, margin);
    middle->end = make_difference(unit, loop->end, margin);
    Interior interior = {step, model_loop(step->model, loop), .simplified = 0};
    Expr *counter = expr_variable(unit, loop->counter);
    Expr *is_inside =
        make_and(unit, make_comparison(unit, OP_GREATER_EQUAL, counter, middle->begin),
                 make_comparison(unit, OP_LESS, counter, middle->end));
    bool is_exact = true;
    g_autoptr(isl_set) domain =
        affine_condition(step->analysis, &interior.loop->position, is_inside, true, &is_exact);
    interior.position = (Position){interior.loop->position.loops, domain};
    if (analysis_allows(step->analysis, domain))
        simplify_nodes(&interior, loop->body, middle->body);
    *simplified = interior.simplified;
    return middle;
}

static bool may_be_boundary_case(const Expr *expr, const void *counter)
{
    return expr->kind == EXPR_BINARY && (is_comparison(expr) || expr->op == OP_REMAINDER) &&
           expr_mentions(expr, counter) && !expr_loads(expr);
}

static bool can_peel(const Step *step, const Node *loop)
{
    const Loop *modelled = model_loop(step->model, loop);
    return modelled->begin && modelled->end && !nodes_escape(loop->body) &&
           nodes_any_expr(loop->body, may_be_boundary_case, loop->counter);
}

static GPtrArray *around(Unit *unit, const Node *loop, Node *middle, LoopStyle style)
{
    Node *start = node_copy(unit, loop), *end = node_copy(unit, loop);
    start->end = make_minimum(unit, middle->begin, loop->end);
    end->begin = make_maximum(unit, middle->begin, middle->end);
    start->style = end->style = style;
    GPtrArray *pieces = list_of(unit, start);
    g_ptr_array_add(pieces, middle);
    g_ptr_array_add(pieces, end);
    return pieces;
}

GPtrArray *peel_boundaries(const Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    int most = 0, simplified = 0;
    Node *middle =
        can_peel(step, loop)
            ? interior_of(step, loop, expr_integer(unit, type_int(unit), WIDEST_MARGIN), &most)
            : NULL;
    if (!most)
        return NULL;
    for (int margin = 1; margin < WIDEST_MARGIN && simplified < most; margin++) {
        Node *wider =
            interior_of(step, loop, expr_integer(unit, type_int(unit), margin), &simplified);
        middle = simplified < most ? middle : wider;
    }
    return around(unit, loop, middle, LOOP_BOUNDARY);
}

// As x + dx < width does.
static bool tests_sum(const Expr *expr, const void *data)
{
    const Variable *const *counters = data;
    for (int side = 0; side < 2 && may_be_boundary_case(expr, counters[0]); side++)
        if (expr_mentions(expr->operands[side], counters[0]) &&
            expr_mentions(expr->operands[side], counters[1]))
            return true;
    return false;
}

// The window may be as wide as the range, so the margins stay open to vectors.
GPtrArray *peel_window(const Step *step, const Node *loop)
{
    Unit *unit = step->analysis->nest->unit;
    GPtrArray *nodes = loop->counter->type->size >= 4 && can_peel(step, loop)
                           ? nodes_flatten(unit, loop->body)
                           : NULL;
    FOR_EACH (Node, inner, nodes) {
        const Variable *counters[] = {loop->counter, inner->counter};
        if (inner->kind != NODE_LOOP || !is_parameter(step->analysis, inner->begin) ||
            !is_parameter(step->analysis, inner->end) ||
            !nodes_any_expr(inner->body, tests_sum, (const void *)counters))
            continue;
        Expr *trips =
            make_difference(unit, make_cast(unit, type_long(unit), inner->end), inner->begin);
        int simplified = 0;
        Node *middle =
            interior_of(step, loop, make_maximum(unit, trips, make_long(unit, 0)), &simplified);
        return simplified ? around(unit, loop, middle, LOOP_PLAIN) : NULL;
    }
    return NULL;
}
