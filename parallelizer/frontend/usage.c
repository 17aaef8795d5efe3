// Finds which variables are assigned, and whose addresses escape.
#include "frontend/reader.h"

static bool visit_expr(Expr *expr, void *data);
static bool visit_stmt(Stmt *stmt, void *data);

// Marks the variable that an lvalue is a part of, if there is one.
static void mark_root(Expr *lvalue, bool is_assigned, bool address_taken)
{
    if (lvalue->kind == EXPR_VARIABLE) {
        lvalue->variable->is_assigned |= is_assigned;
        lvalue->variable->address_taken |= address_taken;
    } else if (lvalue->kind == EXPR_INDEX && expr_is_decay(lvalue->operands[0])) {
        mark_root(lvalue->operands[0]->operands[0], is_assigned, address_taken);
    } else if (lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_UNARY ||
               (lvalue->kind == EXPR_OPAQUE && !lvalue->is_transparent)) {
        for (int i = 0; i < lvalue->operand_count; i++)
            mark_root(lvalue->operands[i], is_assigned, address_taken);
    }
}

// `data` is the enclosing statement.
static void visit_operands(Expr *expr, int first, void *data)
{
    for (int i = first; i < expr->operand_count; i++)
        walk_expr(expr->operands[i], &(Visitor){visit_stmt, visit_expr, data});
}

static bool visit_expr(Expr *expr, void *data)
{
    if (expr->kind == EXPR_INDEX && expr_is_decay(expr->operands[0])) {
        visit_operands(expr->operands[0], 0, data);
        visit_operands(expr, 1, data);
        return false;
    }
    if (expr_callee(expr)) {
        visit_operands(expr, 1, data);
        return false;
    }
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_INCREMENT)
        mark_root(expr->operands[0], true, false);
    else if (expr->kind == EXPR_ADDRESS || expr_is_decay(expr))
        mark_root(expr->operands[0], false, true);
    else if (expr->kind == EXPR_FUNCTION)
        expr->function->address_taken = true;
    return true;
}

// Each statement starts a walk of its own, so that those inside it learn their parent.
static bool visit_stmt(Stmt *stmt, void *data)
{
    if (stmt != data) {
        stmt->parent = data;
        walk_stmt(stmt, &(Visitor){visit_stmt, visit_expr, stmt});
        return false;
    }
    FOR_EACH (Variable, variable, stmt->variables)
        variable->address_taken |= variable->has_cleanup;
    const Stmt *parent = stmt->parent;
    bool is_asm_operand =
        stmt->kind == STMT_EXPR && parent && parent->kind == STMT_OPAQUE && !parent->is_jump_target;
    if (is_asm_operand)
        mark_root(stmt->expr, true, true);
    return true;
}

void mark_usage(Unit *unit)
{
    Visitor visitor = {visit_stmt, visit_expr, NULL};
    FOR_EACH (Variable, variable, unit->globals)
        walk_expr(variable->initializer, &visitor);
    FOR_EACH (Function, function, unit->functions) {
        walk_expr(function->lengths, &visitor);
        walk_stmt(function->body, &visitor);
    }
}
