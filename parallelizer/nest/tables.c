#include "nest/tables.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/scalars.h"

// The largest lattices in use have 27 directions.
enum { MOST_TRIPS = 27, MOST_UNROLLED_NODES = 400 };

typedef struct {
    Nest *nest;
    Expr *counter;
} Folding;

// The braced list that the variable holds for all of its life, or NULL.
static Expr *contents_of(const Nest *nest, const Variable *variable)
{
    if (!nest_owns(nest, variable)) {
        bool is_fixed = variable->is_const || (!variable->is_assigned && !variable->address_taken &&
                                               !variable->is_external);
        return is_fixed ? variable->initializer : NULL;
    }
    Expr *contents = only_value_of(nodes_flatten(nest->unit, nest->body), variable);
    return list_has(nodes_addressed(nest->unit, nest->body), variable) ? NULL : contents;
}

// The part of a table's initializer that the lvalue names, or NULL. With `any_subscript`, the
// first part that it could name.
static Expr *look_up(const Nest *nest, const Expr *lvalue, bool any_subscript)
{
    if (lvalue->kind == EXPR_VARIABLE)
        return contents_of(nest, lvalue->variable);
    if (lvalue->kind != EXPR_INDEX || !expr_is_decay(lvalue->operands[0]) ||
        (!any_subscript && lvalue->operands[1]->kind != EXPR_INTEGER))
        return NULL;
    const Expr *list = look_up(nest, lvalue->operands[0]->operands[0], any_subscript);
    if (!list || list->kind != EXPR_LIST)
        return NULL;
    // With a designator, or braces left out, a position in the list is not a subscript.
    for (int k = 0; k < list->operand_count; k++)
        if (list->operands[k]->kind == EXPR_OPAQUE ||
            (lvalue->type->kind == TYPE_ARRAY && list->operands[k]->kind != EXPR_LIST))
            return NULL;
    int64_t at = any_subscript ? 0 : lvalue->operands[1]->value;
    return at >= 0 && at < list->operand_count ? list->operands[at] : NULL;
}

static Expr *constant_at(const Nest *nest, const Expr *lvalue, bool any_subscript)
{
    Expr *element =
        lvalue->kind == EXPR_INDEX && type_is_integer(lvalue->type) && !lvalue->type->is_volatile
            ? look_up(nest, lvalue, any_subscript)
            : NULL;
    element = element ? make_cast(nest->unit, lvalue->type, simplified(nest->unit, element)) : NULL;
    return element && element->kind == EXPR_INTEGER ? element : NULL;
}

static bool reads_table_by_counter(const Expr *expr, const void *data)
{
    const Folding *folding = data;
    return expr->kind == EXPR_INDEX && expr_mentions(expr, folding->counter->variable) &&
           constant_at(folding->nest, expr, true);
}

// Whether the expression is a subscript, or an integer that may become one, read from a table.
static bool is_indexed_by_table(const Expr *expr, const void *folding)
{
    return expr->kind == EXPR_INDEX && expr_any(expr->operands[1], reads_table_by_counter, folding);
}

static bool indexes_small_array(const Expr *expr, const void *data)
{
    const Folding *folding = data;
    return expr->kind == EXPR_INDEX && is_small_array(folding->nest, variable_of(expr)) &&
           expr_mentions(expr->operands[1], folding->counter->variable);
}

static bool declares_row(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_DECLARE && node->value;
}

static bool is_worth_unrolling(Nest *nest, const Node *loop)
{
    if (loop->kind != NODE_LOOP || loop->premise || loop_trip_count(loop) < 0 ||
        loop_trip_count(loop) > MOST_TRIPS || nodes_any(loop->body, declares_row, NULL))
        return false;
    Folding folding = {nest, expr_variable(nest->unit, loop->counter)};
    return nodes_flatten(nest->unit, loop->body)->len * loop_trip_count(loop) <=
               MOST_UNROLLED_NODES &&
           (nodes_any_expr(loop->body, is_indexed_by_table, &folding) ||
            (!nodes_have_loop(loop->body) &&
             nodes_any_expr(loop->body, indexes_small_array, &folding)));
}

static void unroll_within(Nest *nest, GPtrArray *nodes, bool is_outermost)
{
    if (!nodes)
        return;
    Unit *unit = nest->unit;
    GPtrArray *unrolled = unit_list(unit);
    FOR_EACH (Node, node, nodes) {
        unroll_within(nest, node->body, is_outermost && node->kind != NODE_LOOP);
        unroll_within(nest, node->otherwise, is_outermost);
        if (is_outermost || !is_worth_unrolling(nest, node)) {
            g_ptr_array_add(unrolled, node);
            continue;
        }
        for (int64_t k = node->begin->value; k < node->end->value; k++) {
            GPtrArray *copy = nodes_copy(unit, node->body);
            nodes_replace(unit, copy, expr_variable(unit, node->counter),
                          expr_integer(unit, node->counter->type, k));
            list_append(unrolled, copy);
        }
    }
    list_replace(nodes, unrolled);
}

static Expr *fold_element(Expr *expr, void *nest)
{
    return constant_at(nest, expr, false);
}

void fold_tables(Nest *nest)
{
    unroll_within(nest, nest->body, true);
    nodes_rewrite(nest->unit, nest->body, fold_element, nest);
}
