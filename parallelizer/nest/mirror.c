#include "nest/mirror.h"

#include "nest/algebra.h"

static bool has_loaded_subscript(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->kind == EXPR_INDEX && expr_loads(expr->operands[1]);
}

static bool stores_variable(const Node *node)
{
    return node->kind == NODE_ASSIGN && node->target->kind == EXPR_INDEX &&
           expr_loads(node->target) && !expr_any(node->target, has_loaded_subscript, NULL) &&
           !expr_loads(node->value) && node->value->kind != EXPR_INTEGER &&
           node->value->kind != EXPR_FLOATING;
}

void chain_mirrored_stores(GPtrArray *nodes)
{
    const Node *earlier = NULL;
    FOR_EACH (Node, node, nodes) {
        chain_mirrored_stores(node->body);
        chain_mirrored_stores(node->otherwise);
        if (earlier && stores_variable(earlier) && stores_variable(node) &&
            root_of(node->target) == root_of(earlier->target) &&
            node->target->type == earlier->target->type && expr_equal(node->value, earlier->value))
            node->value = earlier->target;
        earlier = node;
    }
}
