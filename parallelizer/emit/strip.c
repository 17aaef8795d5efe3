#include "emit/strip.h"

#include "nest/algebra.h"
#include "nest/flow.h"

Expr *new_private(Strip *strip, const char *name, const Type *type)
{
    Variable *variable = nest_variable(strip->nest, name, type);
    g_ptr_array_add(strip->private, variable);
    return expr_variable(strip->unit, variable);
}

Expr *new_lane_array(Strip *strip, const char *name, const Type *element)
{
    Unit *unit = strip->unit;
    Variable *array = nest_variable(strip->nest, unit_format(unit, "%s_lanes", name),
                                    type_array(unit, element, strip->loop->width));
    Node *declaration = node_new(unit, NODE_DECLARE, strip->loop->place);
    declaration->target = expr_variable(unit, array);
    g_ptr_array_add(strip->arrays, declaration);
    return expr_cast(unit, type_pointer(unit, element), declaration->target);
}

Expr *own_element(const Strip *strip, Expr *array)
{
    return make_index(strip->unit, array, expr_variable(strip->unit, strip->lane));
}

Node *in_lockstep(Node *node)
{
    node->style = LOOP_LOCKSTEP;
    return node;
}

bool is_own(const Expr *expr, const void *data)
{
    const Strip *strip = data;
    return is_variable(expr, strip->loop->counter) || is_variable(expr, strip->lane) ||
           (expr->kind == EXPR_VARIABLE && (list_has(strip->private, expr->variable) ||
                                            nodes_assign(strip->loop->body, expr->variable)));
}

Expr *new_common(const Strip *strip, const char *name, const Type *type)
{
    return expr_variable(strip->unit, nest_variable(strip->nest, name, type));
}

Expr *last_boundary(Unit *unit, const Node *loop)
{
    Expr *trips =
        make_maximum(unit, make_difference(unit, loop->end, loop->begin), make_long(unit, 0));
    Expr *done =
        make_product(unit, make_quotient(unit, trips, loop->width), make_long(unit, loop->width));
    return make_cast(unit, loop->counter->type, make_sum(unit, loop->begin, done));
}
