#include "ir/ir.h"

void walk_expr(Expr *expr, const Visitor *visitor)
{
    if (!expr || (visitor->expr && !visitor->expr(expr, visitor->data)))
        return;
    for (int i = 0; i < expr->operand_count; i++)
        walk_expr(expr->operands[i], visitor);
    walk_stmt(expr->body, visitor);
}

void walk_stmt(Stmt *stmt, const Visitor *visitor)
{
    if (!stmt || (visitor->stmt && !visitor->stmt(stmt, visitor->data)))
        return;
    walk_stmt(stmt->start, visitor);
    if (stmt->kind != STMT_DO)
        walk_expr(stmt->expr, visitor);
    FOR_EACH (Variable, variable, stmt->variables)
        walk_expr(variable->initializer, visitor);
    walk_expr(stmt->step, visitor);
    walk_stmt(stmt->body, visitor);
    if (stmt->kind == STMT_DO)
        walk_expr(stmt->expr, visitor);
    walk_stmt(stmt->otherwise, visitor);
    FOR_EACH (Stmt, child, stmt->children)
        walk_stmt(child, visitor);
}

bool is_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_DO;
}

const Stmt *enclosing_loop(const Stmt *stmt)
{
    for (stmt = stmt->parent; stmt && !is_loop(stmt);)
        stmt = stmt->parent;
    return stmt;
}
