// Finds the variables that the program's pointers may lead to. An address that only goes to a
// library function, such as a buffer's to snprintf, is never seen again.
#include "host/program.h"

static bool visit_expr(Expr *expr, void *data);
static bool visit_stmt(Stmt *stmt, void *data);

static void visit(Program *program, Expr *expr)
{
    walk_expr(expr, &(Visitor){visit_stmt, visit_expr, program});
}

// A pointer whose value is used at once and not kept.
static void visit_borrowed(Program *program, Expr *pointer)
{
    pointer = without_pointer_casts(pointer);
    bool is_offset = pointer->kind == EXPR_BINARY && pointer->type->kind == TYPE_POINTER;
    if (!is_offset && pointer->kind != EXPR_ADDRESS && !expr_is_decay(pointer)) {
        visit(program, pointer);
        return;
    }
    for (int i = 0; i < pointer->operand_count; i++)
        visit_borrowed(program, pointer->operands[i]);
}

static bool borrows_arguments(Program *program, Expr *expr, bool is_discarded)
{
    const LibraryFunction *function = trusted_library(program, expr);
    if (!function || function->traits & (LIBRARY_KEEPS | (is_discarded ? 0 : LIBRARY_DERIVES)))
        return false;
    for (int i = 1; i < expr->operand_count; i++)
        visit_borrowed(program, expr->operands[i]);
    return true;
}

static bool is_negative(const Expr *offset)
{
    while (offset->kind == EXPR_CAST)
        offset = offset->operands[0];
    return (offset->kind == EXPR_UNARY && offset->op == OP_NEGATE) ||
           (offset->kind == EXPR_INTEGER && offset->value < 0);
}

// p - k, p -= k and &p[-k], but not p + n - 1.
static bool steps_back(Expr *expr)
{
    if (expr->type->kind != TYPE_POINTER)
        return false;
    if (expr->kind == EXPR_ADDRESS)
        return expr->operands[0]->kind == EXPR_INDEX && is_negative(expr->operands[0]->operands[1]);
    if (expr->kind != EXPR_BINARY && expr->kind != EXPR_ASSIGN)
        return false;
    const Expr *left = expr->operands[0];
    return (expr->op == OP_SUBTRACT && (left->kind != EXPR_BINARY || left->op != OP_ADD)) ||
           (expr->op == OP_ADD && is_negative(expr->operands[1]));
}

static void note_offset(Program *program, const Expr *pointer)
{
    program->has_offset_pointers = true;
    program->offsets_numbers |= pointer->type->element->size != 1;
}

static bool visit_expr(Expr *expr, void *data)
{
    Program *program = data;
    if (expr->kind == EXPR_INDEX) {
        visit_borrowed(program, expr->operands[0]);
        visit(program, expr->operands[1]);
        return false;
    }
    const Expr *whole = expr->type->kind == TYPE_POINTER ? addressed_lvalue(expr) : NULL;
    if (whole && whole->variable)
        g_hash_table_add(program->escaped, whole->variable);
    if (steps_back(expr))
        note_offset(program, expr);
    return !borrows_arguments(program, expr, false);
}

// Code translated from Fortran starts a function with --a, and then counts from one.
static bool rebases_pointer(const Stmt *stmt)
{
    const Expr *expr = stmt->expr;
    return expr->kind == EXPR_INCREMENT && expr->op == OP_SUBTRACT &&
           expr->type->kind == TYPE_POINTER && !stmt->parent->parent;
}

static bool visit_stmt(Stmt *stmt, void *data)
{
    Program *program = data;
    FOR_EACH (Variable, variable, stmt->variables)
        if (variable->has_cleanup)
            g_hash_table_add(program->escaped, variable);
    if (stmt->kind != STMT_EXPR)
        return true;
    if (rebases_pointer(stmt))
        note_offset(program, stmt->expr);
    if (stmt->parent->kind == STMT_OPAQUE && enclosing_lvalue(stmt->expr)->variable)
        g_hash_table_add(program->escaped, enclosing_lvalue(stmt->expr)->variable);
    // The last statement of a statement expression gives its value, and is never editable.
    return !borrows_arguments(program, stmt->expr, stmt->is_editable);
}

void find_escapes(Program *program)
{
    FOR_EACH (Variable, variable, program->unit->globals)
        visit(program, variable->initializer);
    FOR_EACH (Function, function, program->unit->functions) {
        visit(program, function->lengths);
        walk_stmt(function->body, &(Visitor){visit_stmt, visit_expr, program});
    }
}
