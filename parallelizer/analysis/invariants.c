// Abstract interpretation over polyhedra. A state is a position whose first dimensions are the
// variables, each standing in for a loop's counter, so that they count as affine.
#include "analysis/invariants.h"

#include "analysis/ranges.h"
#include "nest/algebra.h"
#include "nest/flow.h"

enum { MOST_VARIABLES = 4, MOST_CASES = 6, DEEPEST_FIXED_POINT = 2 };

// The states that leave a scope.
typedef struct Exit {
    int label, dims;
    isl_set *states;
    struct Exit *outer;
} Exit;

typedef struct {
    const Model *model;
    Unit *unit;
    GPtrArray *variables; // Variable
    GPtrArray *accesses;  // Access: those that want facts
    GPtrArray *loops;     // Node: the stand-ins, then the loops around the node in hand
    Exit *exits;
    int fixed_points; // being sought around it
    bool is_trial;    // the states are not yet known to be all
} Pass;

// Each of these consumes the states before, and returns those after.
static isl_set *pass_nodes(const Pass *pass, const GPtrArray *nodes, isl_set *states);

static int dimension_of(const Pass *pass, const Expr *target)
{
    guint at = 0;
    return target && g_ptr_array_find(pass->variables, target->variable, &at) ? (int)at : -1;
}

static isl_set *joined(isl_set *left, isl_set *right)
{
    isl_set *both = isl_set_coalesce(isl_set_remove_divs(isl_set_union(left, right)));
    return isl_set_n_basic_set(both) > MOST_CASES
               ? isl_set_from_basic_set(isl_set_simple_hull(both))
               : both;
}

static isl_set *where(const Pass *pass, isl_set *states, Expr *condition, bool truth)
{
    bool is_exact = true;
    return affine_condition(pass->model->analysis, &(Position){pass->loops, states}, condition,
                            truth, &is_exact);
}

// The states with one more dimension, which holds the value.
static isl_set *with_value(const Pass *pass, isl_set *states, Expr *value)
{
    isl_map *values =
        possible_values(pass->model->analysis, &(Position){pass->loops, states}, value);
    isl_set_free(states);
    return isl_set_flatten(isl_map_wrap(values));
}

static isl_set *pass_assignment(const Pass *pass, const Node *node, isl_set *states)
{
    int at = dimension_of(pass, node->target), last = (int)pass->loops->len;
    if (at < 0)
        return states;
    if (node->kind != NODE_ASSIGN)
        return isl_set_eliminate(states, isl_dim_set, at, 1);
    states = isl_set_eliminate(with_value(pass, states, node->value), isl_dim_set, at, 1);
    return isl_set_project_out(isl_set_equate(states, isl_dim_set, at, isl_dim_set, last),
                               isl_dim_set, last, 1);
}

static isl_set *pass_if(const Pass *pass, const Node *node, isl_set *states)
{
    isl_set *if_true = pass_nodes(pass, node->body, where(pass, states, node->value, true));
    isl_set *if_false = pass_nodes(pass, node->otherwise, where(pass, states, node->value, false));
    isl_set_free(states);
    return joined(if_true, if_false);
}

static isl_set *pass_scope(const Pass *pass, const Node *scope, isl_set *states)
{
    Exit exit = {scope->label, (int)pass->loops->len, isl_set_empty(isl_set_get_space(states)),
                 pass->exits};
    Pass inner = *pass;
    inner.exits = &exit;
    states = pass_nodes(&inner, scope->body, states);
    return joined(states, exit.states);
}

static isl_set *pass_exit(const Pass *pass, const Node *node, isl_set *states)
{
    isl_set *none = isl_set_empty(isl_set_get_space(states));
    Exit *exit = pass->exits;
    while (exit && exit->label != node->label)
        exit = exit->outer;
    if (exit)
        exit->states = joined(exit->states, isl_set_project_out(states, isl_dim_set, exit->dims,
                                                                pass->loops->len - exit->dims));
    else
        isl_set_free(states);
    return none;
}

// ---- Loops: `pass` has the counter, if there is one, as its last dimension ----

static isl_set *within_bounds(const Pass *pass, const Node *loop, isl_set *heads, bool is_within)
{
    Unit *unit = pass->unit;
    return where(pass, heads,
                 make_comparison(unit, OP_LESS, expr_variable(unit, loop->counter), loop->end),
                 is_within);
}

// The states at the head of the next iteration. It keeps those of this one.
static isl_set *iterate(const Pass *pass, const Node *loop, isl_set *heads)
{
    if (loop->kind == NODE_REPEAT)
        return pass_nodes(pass, loop->body, isl_set_copy(heads));
    isl_set *ends = pass_nodes(pass, loop->body, within_bounds(pass, loop, heads, true));
    int last = (int)pass->loops->len - 1;
    isl_multi_aff *back = isl_multi_aff_identity_on_domain_space(isl_set_get_space(heads));
    isl_aff *earlier = isl_aff_add_constant_si(isl_multi_aff_get_at(back, last), -1);
    return isl_set_preimage_multi_aff(ends, isl_multi_aff_set_at(back, last, earlier));
}

typedef struct {
    isl_set *states, *kept;
} Widening;

static void keep_if_true(Widening *widening, isl_aff *side)
{
    isl_set *half = isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(side));
    if (set_is_subset(widening->states, half))
        widening->kept = isl_set_intersect(widening->kept, half);
    else
        isl_set_free(half);
}

static isl_stat try_constraint(isl_constraint *constraint, void *widening)
{
    keep_if_true(widening, isl_constraint_get_aff(constraint));
    if (isl_constraint_is_equality(constraint) == isl_bool_true)
        keep_if_true(widening, isl_aff_neg(isl_constraint_get_aff(constraint)));
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

// The states that meet those of the hull's constraints that the given ones, which are consumed, do.
static isl_set *widened(isl_basic_set *hull, isl_set *states)
{
    Widening widening = {states, isl_set_universe(isl_set_get_space(states))};
    isl_basic_set_foreach_constraint(hull, try_constraint, &widening);
    isl_set_free(states);
    return widening.kept;
}

// Guesses from two iterations, and drops what later ones break. The last of them then sharpens it.
static isl_set *fixed_point(const Pass *pass, const Node *loop, isl_set *first)
{
    Pass trial = *pass;
    trial.is_trial = true;
    trial.exits = NULL;
    isl_set *two = isl_set_union(iterate(&trial, loop, first), isl_set_copy(first));
    isl_basic_set *hull = isl_set_polyhedral_hull(isl_set_remove_divs(two));
    isl_set *heads = isl_set_from_basic_set(isl_basic_set_copy(hull));
    isl_set *next = iterate(&trial, loop, heads);
    while (isl_set_is_subset(next, heads) == isl_bool_false) {
        heads = widened(hull, isl_set_union(heads, next));
        next = iterate(&trial, loop, heads);
    }
    isl_basic_set_free(hull);
    isl_set_free(heads);
    return joined(first, next);
}

static bool carries_any(const Pass *pass, const Node *loop)
{
    FOR_EACH (Variable, variable, pass->variables)
        if (outlives_iteration(pass->model->body, loop, variable, false))
            return true;
    return false;
}

// What holds at every head if the loop's variables may be anything.
static isl_set *any_heads(const Pass *pass, Node *loop, isl_set *first)
{
    for (guint k = 0; k < pass->variables->len; k++)
        if (nodes_write(list_of(pass->unit, loop), pass->variables->pdata[k]))
            first = isl_set_eliminate(first, isl_dim_set, k, 1);
    if (loop->kind == NODE_REPEAT)
        return first;
    isl_map *later = isl_map_universe(isl_space_map_from_set(isl_set_get_space(first)));
    int last = (int)pass->loops->len - 1;
    for (int d = 0; d < last; d++)
        later = isl_map_equate(later, isl_dim_in, d, isl_dim_out, d);
    return isl_set_apply(first, isl_map_order_le(later, isl_dim_in, last, isl_dim_out, last));
}

static isl_set *pass_loop(const Pass *pass, Node *loop, isl_set *states)
{
    Pass inner = *pass;
    if (loop->kind == NODE_LOOP) {
        states = with_value(pass, states, loop->begin);
        inner.loops = unit_list(pass->unit);
        list_append(inner.loops, pass->loops);
        g_ptr_array_add(inner.loops, loop);
    }
    bool is_sought = !loop->routine && pass->fixed_points < DEEPEST_FIXED_POINT &&
                     !set_is_empty(states) && carries_any(pass, loop);
    inner.fixed_points += is_sought;
    g_autoptr(isl_set) heads =
        is_sought ? fixed_point(&inner, loop, states) : any_heads(&inner, loop, states);
    isl_set_free(iterate(&inner, loop, heads));
    if (loop->kind == NODE_REPEAT)
        return isl_set_empty(isl_set_get_space(heads));
    return isl_set_project_out(within_bounds(&inner, loop, heads, false), isl_dim_set,
                               pass->loops->len, 1);
}

// ---- Trees ----

static void note_facts(const Pass *pass, const Node *node, isl_set *states)
{
    FOR_EACH (Access, access, pass->accesses) {
        if (access->node != node || pass->is_trial)
            continue;
        access->facts = (Position){pass->loops, isl_set_copy(states)};
        for (const Guard *guard = access->guard; guard; guard = guard->outer) {
            g_autoptr(isl_set) wider = access->facts.domain;
            access->facts.domain = where(pass, wider, guard->condition, guard->truth);
        }
    }
}

static bool matters(const Node *node, const void *data)
{
    const Pass *pass = data;
    FOR_EACH (Access, access, pass->accesses)
        if (access->node == node && !pass->is_trial)
            return true;
    return dimension_of(pass, node->target) >= 0 || node->routine;
}

static isl_set *pass_node(const Pass *pass, Node *node, isl_set *states)
{
    GPtrArray *alone = list_of(pass->unit, node);
    if (!nodes_any(alone, matters, pass) && !nodes_escape(alone))
        return states;
    note_facts(pass, node, states);
    switch (node->kind) {
    case NODE_IF:
        return pass_if(pass, node, states);
    case NODE_SCOPE:
        return pass_scope(pass, node, states);
    case NODE_EXIT:
        return pass_exit(pass, node, states);
    case NODE_LOOP:
    case NODE_REPEAT:
        return pass_loop(pass, node, states);
    default:
        return pass_assignment(pass, node, states);
    }
}

static isl_set *pass_nodes(const Pass *pass, const GPtrArray *nodes, isl_set *states)
{
    FOR_EACH (Node, node, nodes)
        states = pass_node(pass, node, states);
    return states;
}

// Adds the integers that the expression is computed from, as far as there is room. What indexes a
// load tells nothing of its value. Returns whether there are any.
static bool track(const Pass *pass, const GPtrArray *addressed, const Expr *expr)
{
    const GPtrArray *body = pass->model->body;
    Variable *variable = expr->variable;
    if (!type_is_integer(expr->type) || is_reference(expr))
        return false;
    bool has_any = variable && list_has(pass->variables, variable);
    for (int k = 0; k < expr->operand_count; k++)
        has_any |= track(pass, addressed, expr->operands[k]);
    if (has_any || !variable || pass->variables->len == MOST_VARIABLES ||
        !nodes_assign(body, variable) || list_has(addressed, variable))
        return has_any;
    g_ptr_array_add(pass->variables, variable);
    GPtrArray *nodes = nodes_flatten(pass->unit, body);
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_ASSIGN && is_variable(node->target, variable))
            track(pass, addressed, node->value);
    return true;
}

static bool track_subscripts(const Pass *pass, const GPtrArray *addressed, const Expr *reference)
{
    bool has_any = false;
    for (; reference->operand_count; reference = reference->operands[0])
        has_any |= reference->kind == EXPR_INDEX && track(pass, addressed, reference->operands[1]);
    return has_any;
}

void find_facts(const Model *model)
{
    Unit *unit = model->analysis->nest->unit;
    Pass pass = {model, unit, unit_list(unit), unit_list(unit), .loops = unit_list(unit)};
    GPtrArray *addressed = nodes_addressed(unit, model->body);
    FOR_EACH (Access, access, model->accesses) {
        if (!model_writes(model, access->array))
            continue;
        if (track_subscripts(&pass, addressed, access->reference))
            g_ptr_array_add(pass.accesses, access);
        else
            access->facts =
                (Position){access->position.loops, isl_set_copy(access->position.domain)};
    }
    FOR_EACH (Variable, variable, pass.variables) {
        Node *stand_in = node_new(unit, NODE_LOOP, variable->place);
        stand_in->counter = variable;
        g_ptr_array_add(pass.loops, stand_in);
    }
    isl_space *space = isl_space_set_alloc(model->analysis->isl, 0, pass.variables->len);
    isl_set_free(
        pass_nodes(&pass, pass.accesses->len ? model->body : NULL, isl_set_universe(space)));
}
