#include "nest/tree.h"

#include <string.h>

bool nest_refuse(Nest *nest, Place place, const char *advice, const char *format, ...)
{
    if (nest->obstacle.cause)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    nest->obstacle = (Obstacle){place.line ? place : nest->stmt->place,
                                unit_format(nest->unit, "%s", cause), advice};
    return false;
}

const char *nest_unique_name(Nest *nest, const char *name)
{
    const char *candidate = name;
    for (int n = 2; g_ptr_array_find_with_equal_func(nest->names, candidate, g_str_equal, NULL);
         n++)
        candidate = unit_format(nest->unit, "%s_%d", name, n);
    g_ptr_array_add(nest->names, (char *)candidate);
    return candidate;
}

Variable *nest_variable(Nest *nest, const char *name, const Type *type)
{
    Variable *variable = unit_allocate(nest->unit, sizeof *variable);
    variable->name = nest->names ? nest_unique_name(nest, name) : name;
    variable->type = type;
    g_ptr_array_add(nest->variables, variable);
    return variable;
}

bool nest_owns(const Nest *nest, const Variable *variable)
{
    return list_has(nest->variables, variable);
}

static bool has_local(const Node *node, const void *variable)
{
    return node->routine && list_has(node->routine->locals, variable);
}

bool is_routine_local(const Nest *nest, const Variable *variable)
{
    return nodes_any(nest->body, has_local, variable);
}

Capture *nest_capture_of(const Nest *nest, const Variable *variable)
{
    FOR_EACH (Capture, capture, nest->captures)
        if (capture->variable == variable)
            return capture;
    return NULL;
}

Node *node_new(Unit *unit, NodeKind kind, Place place)
{
    Node *node = unit_allocate(unit, sizeof *node);
    *node = (Node){.kind = kind, .place = place, .axis = NO_AXIS};
    if (kind != NODE_ASSIGN && kind != NODE_DECLARE && kind != NODE_EXIT && kind != NODE_CALL)
        node->body = unit_list(unit);
    if (kind == NODE_IF)
        node->otherwise = unit_list(unit);
    return node;
}

Node *node_assign(Unit *unit, Place place, Expr *target, Expr *value)
{
    Node *node = node_new(unit, NODE_ASSIGN, place);
    node->target = target;
    node->value = value;
    return node;
}

Node *node_with_body(Unit *unit, const Node *node, GPtrArray *body)
{
    Node *copy = unit_allocate(unit, sizeof *copy);
    *copy = *node;
    copy->body = body;
    return copy;
}

Node *node_copy(Unit *unit, const Node *node)
{
    Node *copy = node_with_body(unit, node, nodes_copy(unit, node->body));
    copy->otherwise = nodes_copy(unit, node->otherwise);
    return copy;
}

GPtrArray *nodes_copy(Unit *unit, const GPtrArray *nodes)
{
    GPtrArray *copy = nodes ? unit_list(unit) : NULL;
    FOR_EACH (Node, node, nodes)
        g_ptr_array_add(copy, node_copy(unit, node));
    return copy;
}

void nodes_insert_after(GPtrArray *nodes, const Node *node, Node *addition)
{
    guint at = 0;
    if (nodes && g_ptr_array_find(nodes, node, &at)) {
        g_ptr_array_insert(nodes, (int)at + 1, addition);
        return;
    }
    FOR_EACH (Node, inner, nodes) {
        nodes_insert_after(inner->body, node, addition);
        nodes_insert_after(inner->otherwise, node, addition);
    }
}

bool nodes_any(const GPtrArray *nodes, bool (*test)(const Node *node, const void *data),
               const void *data)
{
    FOR_EACH (Node, node, nodes)
        if (test(node, data) || nodes_any(node->body, test, data) ||
            nodes_any(node->otherwise, test, data))
            return true;
    return false;
}

bool is_copy_of(const Node *node, const void *original)
{
    const Node *other = original;
    return node->kind == other->kind && node->value == other->value &&
           node->target == other->target && node->begin == other->begin;
}

bool is_compound(const Node *node, G_GNUC_UNUSED const void *unused)
{
    return node->kind == NODE_LOOP || node->kind == NODE_REPEAT || node->kind == NODE_SCOPE;
}

bool is_routine(const Node *node, G_GNUC_UNUSED const void *unused)
{
    return node->kind == NODE_REPEAT && node->routine;
}

bool counts_with(const Node *node, const void *variable)
{
    return node->counter == variable;
}

bool is_same_node(const Node *node, const void *other)
{
    return node == other;
}

static bool has_style(const Node *node, const void *style)
{
    return node->style == *(const LoopStyle *)style;
}

bool nodes_have_style(const GPtrArray *nodes, LoopStyle style)
{
    return nodes_any(nodes, has_style, &style);
}

static bool collect(const Node *node, const void *list)
{
    g_ptr_array_add((GPtrArray *)list, (Node *)node);
    return false;
}

GPtrArray *nodes_flatten(Unit *unit, const GPtrArray *nodes)
{
    GPtrArray *all = unit_list(unit);
    nodes_any(nodes, collect, all);
    return all;
}

Node *node_inner_loop(const Node *loop)
{
    Node *only = loop->body->len == 1 ? loop->body->pdata[0] : NULL;
    return only && only->kind == NODE_LOOP ? only : NULL;
}

static bool is_scope_of(const Node *node, const void *exit)
{
    return node->kind == NODE_SCOPE && node->label == ((const Node *)exit)->label;
}

static bool leaves(const Node *node, const void *nodes)
{
    return node->kind == NODE_EXIT && !nodes_any(nodes, is_scope_of, node);
}

bool nodes_escape(const GPtrArray *nodes)
{
    return nodes_any(nodes, leaves, nodes);
}

int64_t loop_trip_count(const Node *loop)
{
    if (loop->begin->kind != EXPR_INTEGER || loop->end->kind != EXPR_INTEGER)
        return -1;
    return MAX(loop->end->value - loop->begin->value, 0);
}

bool is_short_loop(const Node *node)
{
    enum { LONGEST_SHORT_LOOP = 7 };
    return node->kind == NODE_LOOP && loop_trip_count(node) >= 0 &&
           loop_trip_count(node) <= LONGEST_SHORT_LOOP;
}

bool is_narrow_loop(const Node *loop)
{
    enum { WIDEST_NARROW_LOOP = 31 };
    return loop_trip_count(loop) >= 0 && loop_trip_count(loop) <= WIDEST_NARROW_LOOP;
}

static bool is_long_loop(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_REPEAT || (node->kind == NODE_LOOP && !is_short_loop(node));
}

bool nodes_have_loop(const GPtrArray *nodes)
{
    return nodes_any(nodes, is_long_loop, NULL);
}

GPtrArray *list_of(Unit *unit, void *item)
{
    GPtrArray *list = unit_list(unit);
    g_ptr_array_add(list, item);
    return list;
}

bool list_has(const GPtrArray *list, const void *item)
{
    return list && g_ptr_array_find((GPtrArray *)list, item, NULL);
}

void list_add_once(GPtrArray *list, void *item)
{
    if (!list_has(list, item))
        g_ptr_array_add(list, item);
}

void list_append(GPtrArray *list, const GPtrArray *items)
{
    FOR_EACH (void, item, items)
        g_ptr_array_add(list, item);
}

void list_replace(GPtrArray *list, const GPtrArray *with)
{
    g_ptr_array_set_size(list, 0);
    list_append(list, with);
}
