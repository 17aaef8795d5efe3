#include "nest/invariant_calls.h"

#include "ir/source.h"
#include "nest/algebra.h"
#include "nest/capture.h"
#include "nest/flow.h"
#include "nest/library.h"
#include "nest/text.h"

enum { MOST_SUBSTITUTIONS = 16 };

typedef struct {
    Nest *nest;
    GPtrArray *all;            // Node
    GPtrArray *addressed;      // Variable
    GPtrArray *calls, *values; // Expr: those to move, and what stands for each
    int budget;                // substitutions left for the call in hand
} Moving;

// ---- What can be written where the nest stands ----

typedef struct {
    const char *name;
    bool is_found;
} Name;

static void note_name(Name *sought, const GPtrArray *variables)
{
    FOR_EACH (Variable, variable, variables)
        sought->is_found |= g_str_equal(variable->name, sought->name);
}

static bool note_declared(Stmt *stmt, void *data)
{
    Name *sought = data;
    FOR_EACH (char, name, stmt->other_names)
        sought->is_found |= g_str_equal(name, sought->name);
    note_name(sought, stmt->variables);
    return true;
}

static bool is_hidden(const Nest *nest, const char *name)
{
    Name sought = {name, source_defines(nest->unit->source, name)};
    note_name(&sought, nest->function->parameters);
    walk_stmt(nest->function->body, &(Visitor){.stmt = note_declared, .data = &sought});
    return sought.is_found;
}

static bool is_steady_local(const Nest *nest, const Variable *variable)
{
    return (variable->storage == STORAGE_LOCAL || variable->storage == STORAGE_PARAMETER) &&
           !nest_owns(nest, variable) && !variable->address_taken &&
           !nodes_write(nest->body, variable);
}

static bool is_visible_global(const Nest *nest, const Variable *variable)
{
    return variable->order && variable->order < nest->function->order &&
           !is_hidden(nest, variable->name);
}

static bool is_visible_constant(const Nest *nest, const Variable *variable)
{
    return is_shared_constant(variable) && is_visible_global(nest, variable);
}

static bool precedes_inclusion(const Nest *nest)
{
    FOR_EACH (Directive, directive, nest->unit->source->directives)
        if (directive->begin > nest->stmt->place.begin &&
            directive_word_is(directive, 0, "include"))
            return true;
    return false;
}

// A header further down the file may be the one that declares the function.
static bool is_visible_call(const Nest *nest, const Expr *call)
{
    bool is_above = call->place.in_main_file && call->place.begin < nest->stmt->place.end;
    return is_pure_library_function(expr_callee(call)) && (is_above || !precedes_inclusion(nest)) &&
           !is_hidden(nest, expr_callee(call)->name);
}

static bool must_stay(const Expr *expr, const void *nest)
{
    if (expr->kind == EXPR_FUNCTION)
        return false;
    if (!type_is_arithmetic(expr->type) || expr->kind == EXPR_OPAQUE)
        return true;
    if (expr->kind == EXPR_VARIABLE)
        return !is_steady_local(nest, expr->variable) && !is_visible_constant(nest, expr->variable);
    return expr->kind == EXPR_CALL ? !is_visible_call(nest, expr) : may_trap(expr, NULL);
}

static bool is_out_of_reach(const Expr *expr, const void *nest)
{
    if (expr->kind == EXPR_VARIABLE)
        return expr->variable->storage == STORAGE_GLOBAL &&
               !is_visible_global(nest, expr->variable);
    return expr->kind == EXPR_OPAQUE || (expr->kind != EXPR_CALL && may_trap(expr, NULL));
}

bool can_stand_at_site(const Nest *nest, const Expr *expr)
{
    return !expr_any(expr, is_out_of_reach, nest);
}

// ---- The calls ----

static Expr *expand(Expr *expr, void *data)
{
    Moving *pass = data;
    if (expr->kind != EXPR_VARIABLE || !nest_owns(pass->nest, expr->variable) ||
        list_has(pass->addressed, expr->variable) || is_routine_local(pass->nest, expr->variable))
        return NULL;
    Expr *value = --pass->budget < 0 ? NULL : only_value_of(pass->all, expr->variable);
    return value ? expr_rewrite(pass->nest->unit, value, expand, pass) : NULL;
}

// The call in terms of the program's variables, or NULL if it is not one to move.
static Expr *moved_call(const Moving *pass, const Expr *call)
{
    if (!is_floating(call, NULL) || !is_inexact_call(call))
        return NULL;
    Moving own = *pass;
    own.budget = MOST_SUBSTITUTIONS;
    Expr *whole = expr_rewrite(pass->nest->unit, (Expr *)call, expand, &own);
    return expr_any(whole, must_stay, pass->nest) ? NULL : whole;
}

static bool is_local(const Expr *expr, G_GNUC_UNUSED const void *data)
{
    return expr->variable && !is_shared_constant(expr->variable);
}

// A kernel knows the constants as well as the program does.
static bool is_to_move(const Expr *expr, const void *pass)
{
    return expr_any(moved_call(pass, expr), is_local, NULL);
}

static Expr *as_value(Expr *expr, void *data)
{
    const Moving *pass = data;
    int at = find_equal(pass->calls, expr);
    return at < 0 ? NULL : pass->values->pdata[at];
}

void move_invariant_calls(Nest *nest)
{
    Unit *unit = nest->unit;
    Moving pass = {nest, nodes_flatten(unit, nest->body), nodes_addressed(unit, nest->body),
                   .values = unit_list(unit)};
    pass.calls = nodes_collect(unit, nest->body, is_to_move, &pass);
    FOR_EACH (Expr, call, pass.calls)
        g_ptr_array_add(pass.values, make_verbatim(unit, call->type,
                                                   print_exactly(unit, moved_call(&pass, call))));
    nodes_rewrite(unit, nest->body, as_value, &pass);
}

bool makes_invariant_calls(const Nest *nest)
{
    FOR_EACH (Capture, capture, nest->captures)
        if (capture->origin->kind == EXPR_OPAQUE && is_floating(capture->origin, NULL))
            return true;
    return false;
}
