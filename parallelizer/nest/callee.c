#include "nest/callee.h"

#include "nest/algebra.h"

typedef struct {
    const Function *function;
    guint position;    // of the parameter
    GPtrArray *passed; // Expr
} Calls;

Expr *designator(Expr *expr)
{
    while ((expr->kind == EXPR_CAST && expr->is_implicit) || expr->kind == EXPR_ADDRESS ||
           (expr->kind == EXPR_INDEX && expr->type->kind == TYPE_FUNCTION))
        expr = expr->operands[0];
    return expr;
}

static void add_function(Expr *expr, GPtrArray *functions)
{
    expr = designator(expr);
    if (expr->kind == EXPR_FUNCTION && (expr->function->body || expr->function->is_system) &&
        find_equal(functions, expr) < 0)
        g_ptr_array_add(functions, expr);
}

static bool note_argument(Expr *expr, void *data)
{
    const Calls *calls = data;
    if (expr_callee(expr) == calls->function && (int)calls->position + 1 < expr->operand_count)
        add_function(expr->operands[calls->position + 1], calls->passed);
    return true;
}

GPtrArray *likely_functions(Unit *unit, const Function *function, const Variable *pointer)
{
    Calls calls = {function, 0, unit_list(unit)};
    if (!pointer || pointer->is_assigned || pointer->address_taken)
        return calls.passed;
    if (pointer->initializer)
        add_function(pointer->initializer, calls.passed);
    if (g_ptr_array_find(function->parameters, pointer, &calls.position))
        FOR_EACH (Function, caller, unit->functions)
            if (caller->body)
                walk_stmt(caller->body, &(Visitor){.expr = note_argument, .data = &calls});
    return calls.passed;
}

bool is_function_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER && type->element->kind == TYPE_FUNCTION;
}
