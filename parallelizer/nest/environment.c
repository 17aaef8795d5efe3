#include "nest/environment.h"

#include "nest/library.h"

// A pass over a function in the order of its text.
typedef struct {
    bool may_be_stale; // errno may hold what a loop, or a function of the program, left
    bool is_at_entry;  // nothing has happened since the function was called
    bool watches;
} Reading;

static bool calls(const Expr *expr, const char *name)
{
    return expr_callee(expr) && g_str_equal(expr_callee(expr)->name, name);
}

static bool is_errno(const Expr *expr)
{
    return expr->kind == EXPR_INDEX && calls(expr->operands[0], "__errno_location");
}

static void note_cause(Reading *reading, bool may_be_stale)
{
    *reading = (Reading){may_be_stale, false, reading->watches};
}

static bool read_expr(Expr *expr, void *data)
{
    Reading *reading = data;
    if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE && is_errno(expr->operands[0])) {
        note_cause(reading, false);
        return false;
    }
    // A function that starts by describing errno is reporting its caller's failed library call.
    bool describes = calls(expr, "perror") || calls(expr, "strerror");
    if (describes || is_errno(expr)) {
        reading->watches |= reading->may_be_stale && !(describes && reading->is_at_entry);
        return false;
    }
    if (expr->kind != EXPR_CALL)
        return true;
    for (int k = 1; k < expr->operand_count; k++)
        walk_expr(expr->operands[k], &(Visitor){.expr = read_expr, .data = reading});
    const Function *callee = expr_callee(expr);
    note_cause(reading,
               !callee || callee->body || is_pure_library_function(callee) || stores_results(expr));
    return false;
}

bool watches_errno(const Unit *unit)
{
    Reading reading = {0};
    FOR_EACH (Function, function, unit->functions) {
        reading = (Reading){true, true, reading.watches};
        if (function->body)
            walk_stmt(function->body, &(Visitor){.expr = read_expr, .data = &reading});
    }
    return reading.watches;
}

bool uses_floating_environment(const Unit *unit)
{
    static const char *const names[] = {"fesetround",     "fetestexcept", "fegetexceptflag",
                                        "feenableexcept", "fesetenv",     "feupdateenv",
                                        "_mm_setcsr",     "_mm_getcsr",   NULL};
    FOR_EACH (Function, function, unit->functions)
        if (g_strv_contains(names, function->name))
            return true;
    return false;
}

bool reads_sign_of_gamma(const Unit *unit)
{
    FOR_EACH (Variable, variable, unit->globals)
        if (g_str_equal(variable->name, "signgam"))
            return true;
    return false;
}
