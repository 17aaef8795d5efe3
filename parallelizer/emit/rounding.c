#include "emit/rounding.h"

#include "nest/algebra.h"

typedef struct {
    Unit *unit;
    GPtrArray *products; // Expr: the places that are assigned one
} Rounding;

static bool is_real_operation(const Expr *expr, Operator op)
{
    return expr->kind == EXPR_BINARY && expr->op == op && expr->type->kind == TYPE_FLOATING;
}

static bool may_be_product(const Rounding *rounding, const Expr *expr)
{
    if (expr->kind == EXPR_CONDITIONAL)
        return may_be_product(rounding, expr->operands[1]) ||
               may_be_product(rounding, expr->operands[2]);
    return is_real_operation(expr, OP_MULTIPLY) || find_equal(rounding->products, expr) >= 0;
}

// Whether a compiler may find a sign in the term, and subtract it instead of adding it.
static bool may_be_negated(const Expr *term)
{
    if (is_real_operation(term, OP_MULTIPLY) || is_real_operation(term, OP_DIVIDE))
        return may_be_negated(term->operands[0]) || may_be_negated(term->operands[1]);
    if (term->kind == EXPR_CAST)
        return may_be_negated(term->operands[0]);
    const Variable *root = is_reference(term) ? root_of(term) : NULL;
    return (term->kind == EXPR_UNARY && term->op == OP_NEGATE) ||
           (term->kind == EXPR_INTEGER && term->value < 0) || (root && root->is_const);
}

static Expr *round_minuend(Expr *expr, void *data)
{
    const Rounding *rounding = data;
    bool is_sum = is_real_operation(expr, OP_ADD);
    if (!is_sum && !is_real_operation(expr, OP_SUBTRACT))
        return NULL;
    Expr *copy = expr_copy(rounding->unit, expr);
    for (int k = 0; k < 2; k++) {
        Expr *operand = expr_rewrite(rounding->unit, expr->operands[k], round_minuend, data);
        bool is_minuend = is_sum ? may_be_negated(expr->operands[1 - k]) : k == 0;
        if (is_minuend && may_be_product(rounding, expr->operands[k]))
            operand = make_call(rounding->unit, "BPAR_ROUNDED", operand->type, &operand, 1);
        copy->operands[k] = operand;
    }
    return copy;
}

static bool stores_real(const Node *node, G_GNUC_UNUSED const void *data)
{
    return node->kind == NODE_ASSIGN && node->target->kind != EXPR_VARIABLE &&
           node->target->type->kind == TYPE_FLOATING;
}

static bool stores_beside(const Node *node, const void *data)
{
    const Expr *target = data;
    return stores_real(node, NULL) && root_of(node->target) == root_of(target) &&
           !expr_equal(node->target, target);
}

// Whether the node is one of several stores that a compiler may gather into a vector.
static bool has_neighbours(const Node *node, const void *body)
{
    if (node->kind == NODE_LOOP)
        return is_short_loop(node) && nodes_any(node->body, stores_real, NULL);
    return node->kind == NODE_ASSIGN &&
           (!type_is_arithmetic(node->target->type) || node->target->type->kind == TYPE_COMPLEX ||
            (stores_real(node, NULL) && nodes_any(body, stores_beside, node->target)));
}

static bool note_product(const Node *node, const void *data)
{
    const Rounding *rounding = data;
    if (node->kind == NODE_ASSIGN && may_be_product(rounding, node->value))
        g_ptr_array_add(rounding->products, node->target);
    return false;
}

void round_paired_products(const Step *step, GPtrArray *body)
{
    if (step->results->len < 2 && !nodes_any(step->body, has_neighbours, step->body))
        return;
    Unit *unit = step->analysis->nest->unit;
    Rounding rounding = {unit, unit_list(unit)};
    nodes_any(body, note_product, &rounding);
    nodes_rewrite(unit, body, round_minuend, &rounding);
}

static bool multiplies_complex(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_MULTIPLY && expr->type->kind == TYPE_COMPLEX;
}

static bool narrows_double(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    const Expr *operand = expr->kind == EXPR_CAST ? expr->operands[0] : NULL;
    return operand && operand->kind != EXPR_FLOATING && operand->type->kind == expr->type->kind &&
           is_floating(expr, NULL) && operand->type->size > expr->type->size;
}

// The products within a complex one cannot be reached.
const char *kernel_attributes(const Step *step)
{
    return nodes_any_expr(step->body, multiplies_complex, NULL) ? "BPAR_TUNED BPAR_SCALAR"
           : nodes_any_expr(step->body, narrows_double, NULL)   ? "BPAR_TUNED BPAR_ONLY_LOOPS"
                                                                : "BPAR_TUNED";
}
