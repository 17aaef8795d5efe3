#include "emit/widen.h"

#include "nest/algebra.h"
#include "nest/flow.h"

// Since these cannot have overflowed, they have the same value in a wider type.
static bool is_narrow_arithmetic(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->type->kind == TYPE_SIGNED && expr->type->size < 8 &&
           (expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_MULTIPLY);
}

// A long on the left takes the right operand with it.
static Expr *widened(Unit *unit, Expr *expr, bool needs_cast)
{
    if (is_narrow_arithmetic(expr))
        return expr_binary(unit, type_long(unit), expr->op, widened(unit, expr->operands[0], true),
                           widened(unit, expr->operands[1], false));
    return needs_cast ? expr_cast(unit, type_long(unit), expr) : expr;
}

typedef struct {
    Unit *unit;
    const GPtrArray *body;
} Widening;

static bool is_data(const Expr *expr, const void *body)
{
    return is_reference(expr) ||
           (expr->kind == EXPR_VARIABLE && nodes_assign(body, expr->variable));
}

// A subscript that depends on data is gathered anyway, and under -fwrapv it may be meant to wrap.
static Expr *widen_part(Expr *expr, void *data)
{
    const Widening *widening = data;
    if (expr->type->kind == TYPE_POINTER && is_reference(expr))
        return expr; // a row, which is read before the loop
    Expr *subscript = expr->kind == EXPR_INDEX ? strip_widening(expr->operands[1]) : NULL;
    if (!subscript || !is_narrow_arithmetic(subscript) ||
        expr_any(subscript, is_data, widening->body))
        return NULL;
    Expr *element = expr_copy(widening->unit, expr);
    element->operands[0] = expr_rewrite(widening->unit, expr->operands[0], widen_part, data);
    element->operands[1] = widened(widening->unit, subscript, true);
    return element;
}

static bool loads_under_condition(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    bool branches = expr->kind == EXPR_CONDITIONAL ||
                    (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
    return branches && expr_loads(expr);
}

static bool has_condition(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_IF || node_any_expr(node, loads_under_condition, NULL);
}

static bool widen_loop(const Node *node, const void *unit)
{
    if (node->style == LOOP_VECTOR && nodes_any(node->body, has_condition, NULL))
        nodes_rewrite((Unit *)unit, node->body, widen_part, &(Widening){(Unit *)unit, node->body});
    return false;
}

void widen_subscripts(Unit *unit, const GPtrArray *nodes)
{
    nodes_any(nodes, widen_loop, unit);
}
