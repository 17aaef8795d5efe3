#include "analysis/dependence.h"

#include "analysis/reduction.h"
#include "nest/algebra.h"

static int common_depth(const Access *first, const Access *second)
{
    const GPtrArray *left = first->position.loops, *right = second->position.loops;
    guint depth = 0;
    while (depth < left->len && depth < right->len && left->pdata[depth] == right->pdata[depth])
        depth++;
    return (int)depth;
}

static isl_map *agreeing(isl_map *pairs, int counters)
{
    for (int d = 0; d < counters; d++)
        pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
    return pairs;
}

// Keeps the pairs in which the first access comes first, within one run of any repeat.
static isl_map *in_order_once(isl_map *pairs, const Access *first, const Access *second)
{
    int depth = common_depth(first, second);
    isl_map *ordered = first->order < second->order ? agreeing(isl_map_copy(pairs), depth)
                                                    : isl_map_empty(isl_map_get_space(pairs));
    for (int d = 0; d < depth; d++)
        ordered = isl_map_union(ordered, isl_map_order_lt(agreeing(isl_map_copy(pairs), d),
                                                          isl_dim_in, d, isl_dim_out, d));
    isl_map_free(pairs);
    return ordered;
}

// A repeat runs the loops inside it again from their start.
static isl_map *in_order(isl_map *pairs, const Access *first, const Access *second)
{
    return first->is_in_repeat && second->is_in_repeat ? pairs
                                                       : in_order_once(pairs, first, second);
}

isl_map *earlier_iterations(const Access *first, const Access *second, int fixed)
{
    isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(first->position.domain),
                                                   isl_set_copy(second->position.domain));
    return in_order_once(agreeing(pairs, fixed), first, second);
}

static void add_conflict(Model *model, const Access *first, const Access *second, isl_map *pairs)
{
    pairs = in_order(pairs, first, second);
    g_autoptr(isl_set) sources = isl_map_domain(isl_map_copy(pairs));
    if (!analysis_allows(model->analysis, sources)) {
        isl_map_free(pairs);
        return;
    }
    Conflict *conflict = unit_allocate(model->analysis->nest->unit, sizeof *conflict);
    *conflict = (Conflict){first, second, pairs};
    g_ptr_array_add(model->conflicts, conflict);
}

static isl_map *sharing_a_cell(const Access *left, const Access *right)
{
    return isl_map_apply_range(isl_map_copy(left->cells),
                               isl_map_reverse(isl_map_copy(right->cells)));
}

// Unrolled code has hundreds of references, and constants alone keep most pairs of them apart.
static bool are_plainly_apart(const Access *left, const Access *right)
{
    if (left->array != right->array)
        return true;
    for (int d = 0; d < left->array->dims; d++) {
        const Expr *one = left->subscripts[d], *other = right->subscripts[d];
        if (left->values[d] && right->values[d] && one->kind == EXPR_INTEGER &&
            other->kind == EXPR_INTEGER && one->value != other->value)
            return true;
    }
    return left->end_byte <= right->first_byte || right->end_byte <= left->first_byte;
}

static void add_conflicts(Model *model, const Access *left, const Access *right)
{
    if (!(left->is_write || right->is_write) || are_plainly_apart(left, right))
        return;
    g_autoptr(isl_map) pairs = sharing_a_cell(left, right);
    if (map_is_empty(pairs))
        return;
    add_conflict(model, left, right, isl_map_copy(pairs));
    if (left != right)
        add_conflict(model, right, left, isl_map_reverse(isl_map_copy(pairs)));
}

const GPtrArray *model_conflicts(Model *model)
{
    if (model->conflicts)
        return model->conflicts;
    model->conflicts = unit_list(model->analysis->nest->unit);
    const GPtrArray *accesses = model->accesses;
    for (guint left = 0; left < accesses->len; left++)
        for (guint right = left; right < accesses->len; right++)
            add_conflicts(model, accesses->pdata[left], accesses->pdata[right]);
    return model->conflicts;
}

isl_map *conflict_within(const Conflict *conflict, int fixed)
{
    return agreeing(isl_map_copy(conflict->pairs), fixed);
}

Directions conflict_directions(const Conflict *conflict, int fixed, int first_depth,
                               int second_depth)
{
    g_autoptr(isl_map) pairs = conflict_within(conflict, fixed);
    g_autoptr(isl_map) backward =
        isl_map_order_gt(isl_map_copy(pairs), isl_dim_in, first_depth, isl_dim_out, second_depth);
    g_autoptr(isl_map) level =
        isl_map_equate(isl_map_copy(pairs), isl_dim_in, first_depth, isl_dim_out, second_depth);
    g_autoptr(isl_map) forward =
        isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, first_depth, isl_dim_out, second_depth);
    return (map_is_empty(backward) ? 0 : BACKWARD) | (map_is_empty(level) ? 0 : LEVEL) |
           (map_is_empty(forward) ? 0 : FORWARD);
}

bool loop_carries_conflict(const Node *loop, const Conflict *conflict)
{
    int depth = position_depth_of(&conflict->first->position, loop);
    return depth >= 0 && position_depth_of(&conflict->second->position, loop) >= 0 &&
           conflict_directions(conflict, depth, depth, depth) & (BACKWARD | FORWARD);
}

bool has_carried_conflict(Model *model, const Node *loop, Node *node)
{
    Unit *unit = model->analysis->nest->unit;
    const GPtrArray *parts = nodes_flatten(unit, list_of(unit, node));
    const GPtrArray *conflicts = model_conflicts(model);
    FOR_EACH (Conflict, conflict, conflicts)
        if ((list_has(parts, conflict->first->node) || list_has(parts, conflict->second->node)) &&
            loop_carries_conflict(loop, conflict))
            return true;
    return false;
}

const Conflict *carried_conflict(Model *model, const Node *loop)
{
    const GPtrArray *conflicts = model_conflicts(model);
    FOR_EACH (Conflict, conflict, conflicts)
        if (loop_carries_conflict(loop, conflict))
            return conflict;
    return NULL;
}

static bool meet_within(const Node *loop, int fixed, const Access *left, const Access *right)
{
    if (are_plainly_apart(left, right) || position_depth_of(&left->position, loop) < 0 ||
        position_depth_of(&right->position, loop) < 0)
        return false;
    g_autoptr(isl_map) pairs = agreeing(sharing_a_cell(left, right), fixed);
    return !map_is_empty(pairs);
}

bool reads_own_writes(const Model *model, const Node *loop)
{
    FOR_EACH (Access, write, model->accesses)
        FOR_EACH (Access, read, model->accesses)
            if (write->is_write && !read->is_write &&
                meet_within(loop, position_depth_of(&write->position, loop), write, read))
                return true;
    return false;
}

bool has_no_alias(const Model *model, const Node *loop, int fixed, const Access *access)
{
    FOR_EACH (Access, other, model->accesses)
        if (!expr_equal(other->reference, access->reference) &&
            meet_within(loop, fixed, access, other))
            return false;
    return true;
}

const Conflict *conflict_across(Model *model, const GPtrArray *loops, Directions directions,
                                const GPtrArray *excused)
{
    const GPtrArray *conflicts = model_conflicts(model);
    FOR_EACH (Conflict, conflict, conflicts) {
        if (list_has(excused, conflict->first->array))
            continue;
        int first = position_depth(&conflict->first->position, loops);
        int second = position_depth(&conflict->second->position, loops);
        if (first < 0 || second < 0 || conflict_directions(conflict, 0, first, second) & directions)
            return conflict;
    }
    return NULL;
}

bool is_tally(const Model *model, const Array *array)
{
    if (!type_is_integer(array->element) || array->tables)
        return false;
    Unit *unit = model->analysis->nest->unit;
    FOR_EACH (Access, access, model->accesses) {
        const Node *node = access->node;
        if (access->array != array)
            continue;
        if (node->kind != NODE_ASSIGN || !expr_equal(access->reference, node->target) ||
            integer_operator(unit, node, NULL) != OP_ADD)
            return false;
    }
    return true;
}

bool assume_no_conflict(Model *model, const Conflict *conflict)
{
    const Access *first = conflict->first, *second = conflict->second;
    for (int d = 0; d < first->array->dims; d++) {
        Analysis *analysis = model->analysis;
        if (!first->values[d] || !second->values[d] ||
            !is_parameter(analysis, first->subscripts[d]) ||
            !is_parameter(analysis, second->subscripts[d]))
            continue;
        g_autoptr(isl_set) same = isl_pw_aff_eq_set(
            isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(first->values[d])),
            isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(second->values[d])));
        g_autoptr(isl_set) possible = isl_map_params(isl_map_copy(first->cells));
        possible = isl_set_intersect(possible, isl_map_params(isl_map_copy(second->cells)));
        if (isl_set_is_subset(possible, same) != isl_bool_false)
            continue;
        analysis->violations =
            isl_set_union(analysis->violations,
                          isl_set_intersect(g_steal_pointer(&same), g_steal_pointer(&possible)));
        guint at = 0;
        g_ptr_array_find(model->conflicts, conflict, &at);
        isl_map_free(((Conflict *)g_ptr_array_steal_index(model->conflicts, at))->pairs);
        return true;
    }
    return false;
}
