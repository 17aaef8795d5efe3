#include "nest/induction.h"

#include "nest/algebra.h"
#include "nest/flow.h"

// What `v + amount`, `v - amount` or a signed chain of such adds, or NULL if the sum is none of
// them.
static Expr *amount_in(Unit *unit, const Expr *sum, const Variable *variable)
{
    if (sum->kind != EXPR_BINARY || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) ||
        !type_is_integer(sum->operands[1]->type))
        return NULL;
    const Expr *moved = sum->operands[0];
    Expr *last = sum->op == OP_ADD ? sum->operands[1] : make_negation(unit, sum->operands[1]);
    if (is_variable(moved->kind == EXPR_CAST && moved->type->size >= variable->type->size
                        ? moved->operands[0]
                        : moved,
                    variable))
        return last;
    Expr *earlier = sum->type->kind == TYPE_SIGNED ? amount_in(unit, moved, variable) : NULL;
    return earlier ? make_sum(unit, earlier, last) : NULL;
}

static Expr *amount_added(Unit *unit, const Node *node, const Variable *variable)
{
    if (node->kind != NODE_ASSIGN || !is_variable(node->target, variable))
        return NULL;
    const Expr *sum = node->value;
    if (sum->kind == EXPR_CAST && type_is_integer(sum->type) && sum->type->size >= 4)
        sum = sum->operands[0];
    return amount_in(unit, sum, variable);
}

// A formula of unsigned numbers could overflow as a signed one where the source just wraps.
static bool can_multiply(const Expr *amount, const Variable *variable)
{
    return variable->type->kind != TYPE_UNSIGNED ||
           strip_widening((Expr *)amount)->type->kind == TYPE_SIGNED ||
           (amount->kind == EXPR_INTEGER && amount->value >= 0 && amount->value <= INT16_MAX) ||
           (amount->kind == EXPR_CAST && amount->operands[0]->type->kind == TYPE_SIGNED);
}

// The amount by which each iteration moves the variable, or NULL.
static Expr *amount_per_iteration(Unit *unit, const Node *loop, const Variable *variable)
{
    GPtrArray *whole = list_of(unit, (Node *)loop);
    Expr *total = NULL;
    FOR_EACH (Node, node, loop->body) {
        if (!nodes_write(list_of(unit, node), variable))
            continue;
        Expr *amount = amount_added(unit, node, variable);
        if (!amount || expr_loads(amount) || !is_invariant(amount, whole) ||
            !can_multiply(amount, variable))
            return NULL;
        total = total ? make_sum(unit, total, amount) : amount;
    }
    return total;
}

static Expr *moved(Unit *unit, Expr *start, Expr *iterations, Expr *amount)
{
    // A pointer may go further in all than an int can count.
    if (start->type->kind == TYPE_POINTER && !is_constant(amount, 1))
        iterations = make_cast(unit, type_long(unit), iterations);
    Expr *distance = make_product(unit, iterations, amount);
    if (start->type->kind == TYPE_POINTER)
        return expr_binary(unit, start->type, OP_ADD, start, distance);
    if (start->type->kind == TYPE_UNSIGNED)
        return expr_binary(unit, start->type, OP_ADD, start,
                           make_cast(unit, start->type, distance));
    return make_cast(unit, start->type, make_sum(unit, start, distance));
}

static bool close_variable(Nest *nest, Node *loop, Variable *variable, GPtrArray *before,
                           GPtrArray *after)
{
    Unit *unit = nest->unit;
    bool can_move = variable->type->kind == TYPE_POINTER ||
                    (type_is_integer(variable->type) && variable->type->size >= 4);
    Expr *amount = can_move && loop_carries(loop, variable) && !node_mentions(loop, variable)
                       ? amount_per_iteration(unit, loop, variable)
                       : NULL;
    if (!amount)
        return false;
    Expr *name = expr_variable(unit, variable);
    Expr *start = expr_variable(
        unit, nest_variable(nest, unit_format(unit, "first_%s", variable->name), variable->type));
    Expr *done = make_difference(unit, expr_variable(unit, loop->counter), loop->begin);
    Expr *trips = make_maximum(unit, make_difference(unit, loop->end, loop->begin),
                               expr_integer(unit, type_int(unit), 0));
    g_ptr_array_add(before, node_assign(unit, loop->place, start, name));
    g_ptr_array_insert(loop->body, 0,
                       node_assign(unit, loop->place, name, moved(unit, start, done, amount)));
    Expr *last = moved(unit, start, trips, amount);
    if (expr_any(amount, divides_by_variable, NULL))
        last =
            make_choice(unit, make_comparison(unit, OP_LESS, loop->begin, loop->end), last, start);
    g_ptr_array_add(after, node_assign(unit, loop->place, name, last));
    return true;
}

static bool close_within(Nest *nest, GPtrArray *nodes, const GPtrArray *addressed)
{
    if (!nodes)
        return false;
    bool found = false;
    GPtrArray *closed = unit_list(nest->unit);
    FOR_EACH (Node, node, nodes) {
        GPtrArray *after = unit_list(nest->unit);
        // A routine would share the new variables among its calls.
        found |= !node->routine && close_within(nest, node->body, addressed);
        found |= close_within(nest, node->otherwise, addressed);
        bool is_steady = node->kind == NODE_LOOP && !nodes_escape(node->body) &&
                         is_invariant(node->begin, node->body);
        for (guint k = nest->variables->len; is_steady && k-- > 0;)
            if (!list_has(addressed, nest->variables->pdata[k]))
                found |= close_variable(nest, node, nest->variables->pdata[k], closed, after);
        g_ptr_array_add(closed, node);
        list_append(closed, after);
    }
    list_replace(nodes, closed);
    return found;
}

bool close_inductions(Nest *nest)
{
    return close_within(nest, nest->body, nodes_addressed(nest->unit, nest->body));
}
