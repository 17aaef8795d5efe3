#include "frontend/node.h"

Expr *node_make(const Node *node, ExprKind kind, int operand_count)
{
    Expr *expr = expr_new(node->reader->unit, kind, node->type, operand_count);
    expr->place = node->place;
    return expr;
}

Expr *node_child(const Node *node, unsigned index)
{
    return read_expr(node->reader, CHILD(node->children, index));
}

Expr *node_last_child(const Node *node)
{
    return node_child(node, node->children->len - 1);
}

const Type *node_undecayed_type(const Node *node)
{
    return read_type(node->reader, clang_getCursorType(node->cursor));
}

Expr *node_with_children(const Node *node, ExprKind kind)
{
    Expr *expr = node_make(node, kind, (int)node->children->len);
    for (int i = 0; i < expr->operand_count; i++)
        expr->operands[i] = node_child(node, i);
    return expr;
}

Expr *node_with_operand(const Node *node, ExprKind kind, Operator op, Expr *operand)
{
    Expr *expr = node_make(node, kind, 1);
    expr->op = op;
    expr->operands[0] = operand;
    return expr;
}

Expr *node_with_text(const Node *node, ExprKind kind, const char *text)
{
    Expr *expr = node_make(node, kind, 0);
    expr->text = text;
    return expr;
}

Expr *made_transparent(Expr *expr, const char *name)
{
    expr->text = name;
    expr->is_transparent = true;
    return expr;
}
