#include "schedule/pairs.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"

// for (i ...) for (j = i + offset; ...), or for (i ...) for (...; j < i + offset; ...).
typedef struct {
    Step *step;
    Unit *unit;
    const Node *outer, *inner;
    guint place; // of the inner loop, in the outer one's body
    bool is_upper;
    long offset;
} Triangle;

static bool follows_outer(Triangle *triangle, isl_pw_aff *bound)
{
    const Loop *outer = model_loop(triangle->step->model, triangle->outer);
    g_autoptr(isl_pw_aff) distance =
        isl_pw_aff_sub(isl_pw_aff_copy(bound), affine_dimension(outer->position.domain, 0));
    return distance && pw_aff_is_constant(distance, &triangle->offset) &&
           ABS(triangle->offset) <= 1;
}

static bool find_triangle(Triangle *triangle)
{
    const Node *outer = triangle->outer;
    for (guint k = 0; outer && k < outer->body->len && !triangle->inner; k++) {
        const Node *node = outer->body->pdata[triangle->place = k];
        triangle->inner = node->kind == NODE_LOOP && !is_short_loop(node) ? node : NULL;
    }
    const Node *inner = triangle->inner;
    const Loop *modelled = inner ? model_loop(triangle->step->model, inner) : NULL;
    if (!modelled || !modelled->begin || !modelled->end || nodes_escape(outer->body) ||
        nodes_escape(inner->body))
        return false;
    triangle->is_upper = expr_mentions(inner->begin, outer->counter);
    return is_invariant(triangle->is_upper ? inner->end : inner->begin, triangle->step->body) &&
           is_invariant(outer->end, triangle->step->body) &&
           follows_outer(triangle, triangle->is_upper ? modelled->begin : modelled->end);
}

static bool is_store(const Node *node)
{
    return node->kind == NODE_ASSIGN && !variable_of(node->target);
}

static bool updates_partner(const Node *node, const void *data)
{
    const Triangle *triangle = data;
    return is_store(node) && expr_mentions(node->target, triangle->inner->counter) &&
           !expr_mentions(node->target, triangle->outer->counter);
}

static bool updates_own(const Node *node, const void *data)
{
    const Triangle *triangle = data;
    return is_store(node) ? !updates_partner(node, triangle)
                          : node->kind == NODE_ASSIGN &&
                                step_result(triangle->step, variable_of(node->target));
}

static void remove_nodes(GPtrArray *nodes, bool (*test)(const Node *, const void *),
                         const void *data)
{
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        Node *node = nodes->pdata[k];
        remove_nodes(node->body, test, data);
        remove_nodes(node->otherwise, test, data);
        if (test(node, data))
            g_ptr_array_remove_index(nodes, k);
    }
}

// The loops with the partners' updates, and only what those need. NULL if the outer loop's own
// statements cannot be run again for each pair.
static Node *partners_part(const Triangle *triangle)
{
    Node *outer = node_copy(triangle->unit, triangle->outer);
    const Node *inner = outer->body->pdata[triangle->place];
    g_ptr_array_set_size(outer->body, (int)triangle->place + 1);
    remove_nodes(outer->body, updates_own, triangle);
    Nest alone = *triangle->step->analysis->nest;
    alone.body = list_of(triangle->unit, outer);
    alone.captures = unit_list(triangle->unit);
    remove_dead_code(&alone);
    FOR_EACH (Variable, variable, alone.variables)
        if (loop_carries(outer, variable) || loop_carries(inner, variable) ||
            (step_result(triangle->step, variable) && nodes_mention(alone.body, variable)))
            return NULL;
    return outer;
}

// What both parts work out must not depend on what either stores.
static bool keeps_dependences(const Triangle *triangle, const Node *partners)
{
    const GPtrArray *conflicts = model_conflicts(triangle->step->model);
    bool has_both = false;
    FOR_EACH (Conflict, conflict, conflicts) {
        const Node *first = conflict->first->node, *second = conflict->second->node;
        bool starts_there = updates_partner(first, triangle),
             ends_there = updates_partner(second, triangle);
        if ((!starts_there && nodes_any(partners->body, is_copy_of, first)) ||
            (!ends_there && nodes_any(partners->body, is_copy_of, second)) ||
            (starts_there != ends_there && starts_there != triangle->is_upper) ||
            (starts_there && ends_there && conflict_directions(conflict, 0, 1, 1) & ~LEVEL))
            return false;
        has_both |= starts_there != ends_there;
    }
    return has_both;
}

// The outer loop's own statements sink with it. The other part keeps the premises.
static Node *exchanged(const Triangle *triangle, Node *outer)
{
    Unit *unit = triangle->unit;
    Node *inner = g_ptr_array_steal_index(outer->body, outer->body->len - 1);
    list_append(outer->body, inner->body);
    inner->body = list_of(unit, outer);
    inner->premise = outer->premise = NULL;
    const Type *inner_type = inner->counter->type, *outer_type = outer->counter->type;
    Expr *edge = make_offset(unit, expr_variable(unit, inner->counter), 1 - triangle->offset);
    if (triangle->is_upper) {
        inner->begin =
            make_cast(unit, inner_type, make_offset(unit, outer->begin, triangle->offset));
        outer->end = make_cast(unit, outer_type, make_minimum(unit, outer->end, edge));
    } else {
        inner->end =
            make_cast(unit, inner_type, make_offset(unit, outer->end, triangle->offset - 1));
        outer->begin = make_cast(unit, outer_type, make_maximum(unit, outer->begin, edge));
    }
    return inner;
}

bool part_pairs(Step *step, PairLoops *parts)
{
    Triangle triangle = {step, step->analysis->nest->unit, step_loop(step), .inner = NULL};
    if (!find_triangle(&triangle) || !nodes_any(triangle.inner->body, updates_partner, &triangle))
        return false;
    Node *partners = partners_part(&triangle);
    if (!partners || !keeps_dependences(&triangle, partners))
        return false;
    *parts = (PairLoops){exchanged(&triangle, partners), node_copy(triangle.unit, triangle.outer),
                         triangle.is_upper};
    remove_nodes(parts->own->body, updates_partner, &triangle);
    return true;
}
