#include "nest/offsets.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/heap.h"

// Pointers that are assigned to each other, and the values that they start from.
typedef struct {
    Nest *nest;
    Unit *unit;
    GPtrArray *all;      // Node
    GPtrArray *pointers; // Variable
    GPtrArray *entries;  // Expr
    GPtrArray *offsets;  // Expr: a variable for each pointer
} Group;

static bool is_moved(const Nest *nest, const Expr *pointer)
{
    return pointer->kind == EXPR_VARIABLE && nodes_write(nest->body, pointer->variable);
}

static void gather(Group *group, Expr *value)
{
    Expr *base = base_of(value);
    if (!is_moved(group->nest, base)) {
        if (find_equal(group->entries, value) < 0)
            g_ptr_array_add(group->entries, value);
    } else if (!list_has(group->pointers, base->variable)) {
        g_ptr_array_add(group->pointers, base->variable);
        FOR_EACH (Node, node, group->all) {
            if (node->kind != NODE_ASSIGN || node->target->type != base->type)
                continue;
            if (expr_equal(node->target, base))
                gather(group, node->value);
            else if (expr_equal(base_of(node->value), base))
                gather(group, node->target);
        }
    }
}

static bool are_private(const Group *group)
{
    const Nest *nest = group->nest;
    GPtrArray *addressed = nodes_addressed(group->unit, nest->body);
    FOR_EACH (Variable, pointer, group->pointers) {
        const Capture *capture = nest_capture_of(nest, pointer);
        if (!nest_owns(nest, pointer) || list_has(addressed, pointer) ||
            is_routine_local(nest, pointer) ||
            (capture && (capture->is_output || nodes_use(nest->body, pointer))))
            return false;
    }
    return true;
}

// Whether the expression may have another value at a use of the pointers than where they were set.
static bool may_differ(const Expr *expr, const void *data)
{
    const Group *group = data;
    const GPtrArray *body = group->nest->body;
    if (expr->kind != EXPR_VARIABLE)
        return is_reference(expr) && type_is_arithmetic(expr->type) &&
               expr_any(expr, is_stored_by, body);
    FOR_EACH (Node, node, group->all)
        FOR_EACH (Variable, pointer, group->pointers)
            if (node->kind == NODE_DECLARE ? expr_equal(node->target, expr) &&
                                                 is_live_after_node(body, node, pointer, false)
                                           : node->counter == expr->variable &&
                                                 outlives_iteration(body, node, pointer, false))
                return true;
    return expr->type->kind != TYPE_ARRAY && nodes_assign(body, expr->variable);
}

// A lone start keeps its form, in which the analysis may see the rows of an array.
static Expr *common_root(const Group *group)
{
    Expr *first = group->entries->pdata[0];
    if (group->entries->len == 1 && !expr_any(first, may_differ, group))
        return first;
    first = base_of(first);
    FOR_EACH (Expr, entry, group->entries)
        if (!expr_equal(base_of(entry), first))
            return NULL;
    return expr_any(first, may_differ, group) ? NULL : first;
}

static Expr *offset_of(const Group *group, const Variable *pointer)
{
    guint at = 0;
    return g_ptr_array_find(group->pointers, pointer, &at) ? group->offsets->pdata[at] : NULL;
}

static void assign_offset(const Group *group, Node *node, const Expr *root)
{
    Expr *base = base_of(node->value), *distance = distance_from(group->unit, base, node->value);
    Expr *start = offset_of(group, base->variable);
    node->target = offset_of(group, node->target->variable);
    node->value = start                           ? make_sum(group->unit, start, distance)
                  : expr_equal(node->value, root) ? make_long(group->unit, 0)
                                                  : distance;
}

static void replace_group(Group *group, Expr *root)
{
    Unit *unit = group->unit;
    FOR_EACH (Variable, pointer, group->pointers) {
        const char *name = unit_format(unit, "%s_offset", pointer->name);
        g_ptr_array_add(group->offsets,
                        expr_variable(unit, nest_variable(group->nest, name, type_long(unit))));
    }
    FOR_EACH (Node, node, group->all)
        if (node->kind == NODE_ASSIGN && offset_of(group, node->target->variable))
            assign_offset(group, node, root);
        else if (node->kind == NODE_DECLARE && offset_of(group, node->target->variable))
            node->target = offset_of(group, node->target->variable);
    FOR_EACH (Variable, pointer, group->pointers)
        nodes_replace(unit, group->nest->body, expr_variable(unit, pointer),
                      expr_binary(unit, pointer->type, OP_ADD, root, offset_of(group, pointer)));
}

// Two of the iteration's own arrays that are swapped can be halves of one.
static bool join_entries(const Group *group)
{
    GPtrArray *arrays = unit_list(group->unit);
    FOR_EACH (Expr, entry, group->entries) {
        const Expr *base = base_of(entry);
        if (!expr_is_decay(base) || base->operands[0]->kind != EXPR_VARIABLE)
            return false;
        list_add_once(arrays, base->operands[0]->variable);
    }
    return arrays->len > 1 && join_arrays(group->nest, arrays->pdata[0], arrays->pdata[1]);
}

static bool replace_pointer(Nest *nest, Variable *pointer)
{
    Unit *unit = nest->unit;
    Group group = {
        nest,           unit, nodes_flatten(unit, nest->body), unit_list(unit), unit_list(unit),
        unit_list(unit)};
    gather(&group, expr_variable(unit, pointer));
    if (!group.entries->len || !are_private(&group))
        return false;
    Expr *root = common_root(&group);
    if (root && root->type == pointer->type)
        replace_group(&group, root);
    return root ? root->type == pointer->type : join_entries(&group);
}

// Comparisons and differences of places in one array.
static Expr *without_pointers(Expr *expr, void *data)
{
    Unit *unit = data;
    if (expr->operand_count != 2 || expr->operands[0]->type->kind != TYPE_POINTER)
        return NULL;
    if (expr->kind != EXPR_BINARY || !(is_comparison(expr) || expr->op == OP_SUBTRACT) ||
        expr->operands[1]->type != expr->operands[0]->type)
        return NULL;
    Expr *origin = expr->operands[0];
    while (origin && !distance_from(unit, origin, expr->operands[1]))
        origin = pointer_before(origin);
    if (!origin)
        return NULL;
    Expr *left = distance_from(unit, origin, expr->operands[0]),
         *right = distance_from(unit, origin, expr->operands[1]);
    return make_cast(unit, expr->type,
                     is_comparison(expr) ? make_comparison(unit, expr->op, left, right)
                                         : make_difference(unit, left, right));
}

// (c ? a : b)[i] is c ? a[i] : b[i].
static Expr *read_either(Expr *expr, void *unit)
{
    if (expr->kind != EXPR_INDEX || !type_is_arithmetic(expr->type) ||
        expr->operands[0]->kind != EXPR_CONDITIONAL)
        return NULL;
    Expr *const *choice = expr->operands[0]->operands;
    return make_choice(unit, choice[0], make_index(unit, choice[1], expr->operands[1]),
                       make_index(unit, choice[2], expr->operands[1]));
}

static bool is_reading_either(const Expr *expr, const void *unit)
{
    return read_either((Expr *)expr, (void *)unit);
}

static bool rewrite_choices(const Node *node, const void *data)
{
    Unit *unit = (Unit *)data;
    if (node->kind == NODE_CALL || (node->target && node->target->type->kind == TYPE_POINTER))
        return false;
    while (expr_any(node->value, is_reading_either, unit))
        ((Node *)node)->value = expr_rewrite(unit, node->value, read_either, unit);
    return false;
}

bool replace_moving_pointers(Nest *nest)
{
    nodes_any(nest->body, rewrite_choices, nest->unit);
    bool has_changed = false;
    for (guint k = 0; k < nest->variables->len; k++) {
        Variable *variable = nest->variables->pdata[k];
        while (variable->type->kind == TYPE_POINTER && nodes_assign(nest->body, variable) &&
               replace_pointer(nest, variable))
            has_changed = true;
    }
    nodes_rewrite(nest->unit, nest->body, without_pointers, nest->unit);
    return has_changed;
}
