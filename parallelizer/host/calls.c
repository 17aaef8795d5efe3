// What a call needs, apart from the evaluation of its arguments.
#include "host/scope.h"

void scope_need_release(Scope *scope)
{
    scope->effects->is_foreign = true;
    scope_note_need(scope, true);
}

static void touch_all(Scope *scope, GPtrArray *touches)
{
    FOR_EACH (Touch, touch, touches)
        scope_touch(scope, *touch);
}

static void visit_library_call(Scope *scope, const LibraryFunction *function, Expr *call)
{
    Effects *effects = scope->effects;
    unsigned traits = function->traits;
    touch_all(scope, library_touches(scope->program->unit, function, call));
    if (g_hash_table_contains(scope->program->renamed, call)) {
        effects->allocates |= traits & LIBRARY_ALLOCATES;
        return;
    }
    if (traits & (LIBRARY_FREES | LIBRARY_EXITS_NOW))
        scope_need_release(scope);
    if (traits & (LIBRARY_CLOCK | LIBRARY_EXITS | LIBRARY_FORWARDS))
        scope_note_need(scope, true);
    effects->reads_clock |= traits & LIBRARY_CLOCK;
    effects->exits |= traits & LIBRARY_EXITS;
    effects->forwards_arguments |= traits & LIBRARY_FORWARDS;
}

static void visit_recursion(Scope *scope, const Changes *callee)
{
    if (callee->is_foreign || callee->uses_runtime)
        scope_need_release(scope);
    else if (callee->writes_memory || callee->reads_memory)
        scope_touch_everything(scope, callee->writes_memory ? REACH_WRITE : REACH_READ);
}

static void apply_summary(Scope *scope, const Effects *summary, const Expr *call)
{
    Unit *unit = scope->program->unit;
    Effects *effects = scope->effects;
    const Function *callee = expr_callee(call);
    FOR_EACH (Touch, touch, summary->touches)
        scope_touch(scope, (Touch){touch->kind, substitute_arguments(unit, touch->expr, call),
                                   substitute_arguments(unit, touch->bytes, call), touch->writes});
    scope_touch_everything(scope, summary->everything);
    if (summary->forwards_arguments && callee->is_variadic)
        touch_all(scope, printed_touches(unit, call, (int)callee->parameters->len + 1));
    else
        effects->forwards_arguments |= summary->forwards_arguments;
    if (summary->is_foreign || summary->reads_clock || summary->exits)
        scope_note_need(scope, true);
    effects->is_foreign |= summary->is_foreign;
    effects->reads_clock |= summary->reads_clock;
    effects->exits |= summary->exits;
}

static void visit_serial_call(Scope *scope, Facts *callee, const Expr *call)
{
    const Effects *summary = summary_of(scope->program, callee);
    if (!summary) {
        callee->is_hot = true;
        visit_recursion(scope, &callee->changes);
        return;
    }
    scope->effects->allocates |= summary->allocates;
    if (!callee->acquires_itself)
        apply_summary(scope, summary, call);
}

// A loop's condition is visited twice.
static void visit_active_call(Scope *scope, Expr *call)
{
    GPtrArray *calls = scope->effects->active_calls;
    if (!scope->in_loop || !g_ptr_array_find(calls, call, NULL))
        g_ptr_array_add(calls, call);
}

void scope_call(Scope *scope, Expr *call)
{
    Facts *callee = known_callee(scope->program, call);
    const LibraryFunction *function = trusted_library(scope->program, call);
    if (is_active_call(scope->program, call))
        visit_active_call(scope, call);
    else if (callee)
        visit_serial_call(scope, callee, call);
    else if (function)
        visit_library_call(scope, function, call);
    else
        scope_need_release(scope);
}
