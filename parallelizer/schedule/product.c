#include "schedule/product.h"

#include "analysis/dependence.h"
#include "nest/algebra.h"
#include "nest/flow.h"

enum { MOST_OPERANDS = 4, LARGEST_TEMPORARY = 40 };

// The update also runs on a tile's padding, so it must be arithmetic that cannot trap.
static bool is_unsafe(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_CALL || expr->kind == EXPR_CONDITIONAL ||
           (expr->kind == EXPR_BINARY &&
            (expr->op == OP_AND || expr->op == OP_OR ||
             (type_is_integer(expr->type) && (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER))));
}

static bool is_vector_element(const Type *type)
{
    return (type->kind == TYPE_FLOATING || type_is_integer(type)) &&
           (type->size == 4 || type->size == 8);
}

static bool sort_operands(Product *product, Expr *expr)
{
    const Expr *total = product->update->target;
    if (expr_equal(expr, total))
        return true;
    bool by_row = expr_mentions(expr, product->rows->counter),
         by_column = expr_mentions(expr, product->columns->counter);
    if (expr_mentions(expr, root_of(total)) || (by_row && by_column)) {
        for (int k = 0; k < expr->operand_count && !is_reference(expr); k++)
            if (!sort_operands(product, expr->operands[k]))
                return false;
        return !is_reference(expr) && !is_unsafe(expr, NULL);
    }
    GPtrArray *operands = by_column ? product->column_operands : product->row_operands;
    if ((by_row || by_column || expr_loads(expr) || expr_mentions(expr, product->depth->counter)) &&
        find_equal(operands, expr) < 0)
        g_ptr_array_add(operands, expr);
    return type_is_arithmetic(expr->type);
}

// Only the total may pass from the statements before the depth loop to those in or after it.
static bool is_set_before(const Expr *expr, const void *data)
{
    const Product *product = data;
    return expr->kind == EXPR_VARIABLE && !expr_equal(expr, product->update->target) &&
           nodes_assign(product->before, expr->variable);
}

static bool are_read_only(const GPtrArray *operands, const GPtrArray *nodes)
{
    FOR_EACH (Expr, operand, operands)
        if (expr_any(operand, is_stored_by, nodes))
            return false;
    return operands->len > 0;
}

static bool split_around_depth(Unit *unit, Product *product)
{
    product->before = unit_list(unit);
    product->after = unit_list(unit);
    FOR_EACH (Node, node, product->columns->body)
        if (node->kind == NODE_LOOP && !product->depth)
            product->depth = node;
        else
            g_ptr_array_add(product->depth ? product->after : product->before, node);
    const Node *depth = product->depth;
    product->update = depth && depth->body->len == 1 ? depth->body->pdata[0] : NULL;
    return product->update && product->update->kind == NODE_ASSIGN &&
           !nodes_have_loop(product->before) && !nodes_have_loop(product->after);
}

bool match_product(Unit *unit, Node *rows, Product *product)
{
    *product = (Product){rows, rows->kind == NODE_LOOP ? node_inner_loop(rows) : NULL,
                         .row_operands = unit_list(unit), .column_operands = unit_list(unit)};
    if (!product->columns || !split_around_depth(unit, product) || nodes_escape(rows->body))
        return false;
    const Node *depth = product->depth, *update = product->update;
    GPtrArray *whole = list_of(unit, rows);
    return !is_short_loop(rows) && !is_short_loop(product->columns) && !is_short_loop(depth) &&
           is_invariant(depth->begin, whole) && is_invariant(depth->end, whole) &&
           is_vector_element(update->target->type) &&
           !expr_mentions(update->target, depth->counter) &&
           (update->target->kind == EXPR_VARIABLE || !variable_of(update->target)) &&
           !node_any_expr(update, is_set_before, product) &&
           !nodes_any_expr(product->after, is_set_before, product) &&
           sort_operands(product, update->value) && are_read_only(product->row_operands, whole) &&
           are_read_only(product->column_operands, whole) &&
           product->row_operands->len + product->column_operands->len <= MOST_OPERANDS;
}

static bool accumulates_at(const GPtrArray *nodes, int depth)
{
    FOR_EACH (Node, node, nodes) {
        if (node->kind == NODE_LOOP && accumulates_at(node->body, depth + 1))
            return true;
        if (node->kind == NODE_ASSIGN && depth >= 3 &&
            expr_mentions(node->value, root_of(node->target)))
            return true;
    }
    return false;
}

bool may_hold_product(const GPtrArray *nodes)
{
    return accumulates_at(nodes, 0);
}

static bool is_affine_within(const Model *model, const Node *rows)
{
    FOR_EACH (Access, access, model->accesses)
        if (position_depth_of(&access->position, rows) >= 0 && !access_is_affine(access))
            return false;
    return true;
}

static bool is_independent(Step *step, const Node *loop)
{
    FOR_EACH (Variable, variable, step->analysis->nest->variables)
        if (outlives_iteration(step->body, loop, variable, step_keeps(step, variable)))
            return false;
    return !carried_conflict(step->model, loop);
}

// Exchanges a loop with the one that is its body, in place.
static void interchange(Node *outer, Node *inner)
{
    Node outer_header = *outer;
    GPtrArray *innermost = inner->body;
    *outer = *inner;
    outer->body = outer_header.body;
    *inner = outer_header;
    inner->body = innermost;
}

// An axis has no conflict between its iterations, so any loop may sink through it.
static void sink_below_axes(Node *loop)
{
    for (Node *inner = NULL; (inner = node_inner_loop(loop)); loop = inner)
        if (loop->axis == NO_AXIS && inner->axis != NO_AXIS && !node_mentions(inner, loop->counter))
            interchange(loop, inner);
}

// Whether the loop's first node only names a value, which the rest could compute again.
static bool starts_with_temporary(const Step *step, const Node *loop)
{
    const Node *first = loop->body->pdata[0];
    const Variable *variable = first->target ? first->target->variable : NULL;
    if (!variable || !type_is_arithmetic(variable->type) ||
        outlives_iteration(step->body, loop, variable, step_keeps(step, variable)))
        return false;
    GPtrArray *rest = nodes_copy(step->analysis->nest->unit, loop->body);
    g_ptr_array_remove_index(rest, 0);
    return first->kind == NODE_DECLARE ||
           (!nodes_write(rest, variable) && is_invariant(first->value, rest) &&
            !expr_any(first->value, is_stored_by, rest) &&
            expr_size(first->value) <= LARGEST_TEMPORARY);
}

// As in t = a[i][k] before a row's updates, or d = a[i][k] - b[j][k] before s += d * d.
static void inline_temporaries(const Step *step, Node *loop)
{
    while (loop->body->len > 1 && starts_with_temporary(step, loop)) {
        const Node *first = g_ptr_array_steal_index(loop->body, 0);
        if (first->value)
            nodes_replace(step->analysis->nest->unit, loop->body, first->target, first->value);
    }
}

static bool is_product(const Node *node, const void *unit)
{
    Product product;
    return match_product((Unit *)unit, (Node *)node, &product);
}

// Makes the nest perfect, in the order rows, columns, depth, if that gives a product.
static void reorder(Step *step)
{
    Unit *unit = step->analysis->nest->unit;
    Step trial = *step;
    trial.body = nodes_copy(unit, step->body);
    GPtrArray *nodes = nodes_flatten(unit, trial.body);
    FOR_EACH (Node, node, nodes)
        if (node->kind == NODE_LOOP)
            inline_temporaries(&trial, node);
    sink_below_axes(step_loop(&trial));
    if (nodes_any(step->body, is_product, unit) || !nodes_any(trial.body, is_product, unit))
        return;
    list_replace(step->body, trial.body);
    step_remodel(step);
}

bool mark_products(Step *step)
{
    if (!may_hold_product(step->body) || step->results->len)
        return false;
    reorder(step);
    bool found = false;
    FOR_EACH (Loop, loop, step->model->loops) {
        Product product;
        if (!match_product(step->analysis->nest->unit, loop->node, &product) ||
            !is_affine_within(step->model, loop->node) || !is_independent(step, product.rows) ||
            !is_independent(step, product.columns))
            continue;
        loop->node->style = LOOP_PRODUCT;
        found = true;
    }
    return found;
}
