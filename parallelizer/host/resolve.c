// Turns a touch into what can be acquired ahead of the stretch: the very bytes if their address
// can be hoisted, else the objects that the pointer may come from, else everything.
#include "host/scope.h"

// Past these, touches are widened, so that neither the output nor a summary grows without bound.
enum { MOST_NARROW_TOUCHES = 16, MOST_TOUCHES = 48, MOST_NODES = 48 };

// A search for the objects that a pointer may lead to.
typedef struct {
    Scope *scope;
    GPtrArray *touches;
    GHashTable *followed; // Variable
    bool is_indirect;     // the pointer being traced was evaluated earlier, or perhaps never
} Trace;

static bool trace_pointer(Trace *trace, Expr *pointer);

static bool is_reached(const Scope *scope)
{
    return scope->is_certain && !scope->may_have_left;
}

void scope_note_need(Scope *scope, bool is_wide)
{
    scope->effects->has_rare_cost |= is_wide && scope->in_branch;
    scope->effects->needs_more_than_arguments |= !scope->in_active_arguments;
}

void scope_touch_everything(Scope *scope, Reach reach)
{
    if (reach != REACH_NONE)
        scope_note_need(scope, true);
    scope->effects->everything = MAX(scope->effects->everything, reach);
}

static void record(Scope *scope, Touch touch)
{
    GPtrArray *touches = scope->effects->touches;
    scope_note_need(scope, touch.kind != TOUCH_VALUE || touch.expr->type->kind == TYPE_ARRAY);
    FOR_EACH (Touch, known, touches)
        if (known->kind == touch.kind && expr_equal(known->expr, touch.expr) &&
            expr_equal(known->bytes, touch.bytes)) {
            known->writes |= touch.writes;
            return;
        }
    if (touches->len < MOST_TOUCHES)
        g_ptr_array_add(touches, touch_new(scope->program->unit, touch));
    else
        scope_touch_everything(scope, touch.writes ? REACH_WRITE : REACH_READ);
}

static bool count_node(Expr *expr G_GNUC_UNUSED, void *data)
{
    return ++*(int *)data <= MOST_NODES;
}

static bool is_small(Expr *expr)
{
    int nodes = 0;
    walk_expr(expr, &(Visitor){NULL, count_node, &nodes});
    return nodes <= MOST_NODES;
}

static bool needs_no_acquire(const Scope *scope, const Variable *variable)
{
    if (variable->is_const || !is_exposed(scope->program, variable))
        return true;
    bool is_new = g_hash_table_contains(scope->changes.declared, variable) && !scope->must_last;
    return is_automatic(variable) && (is_new || !scope->function->is_active);
}

static bool found(Trace *trace, TouchKind kind, Expr *expr)
{
    g_ptr_array_add(trace->touches,
                    touch_new(trace->scope->program->unit, (Touch){.kind = kind, .expr = expr}));
    return true;
}

static bool found_pointer(Trace *trace, Expr *pointer)
{
    return !trace->scope->program->has_offset_pointers && found(trace, TOUCH_OBJECT, pointer);
}

static bool trace_lvalue(Trace *trace, Expr *whole)
{
    const Scope *scope = trace->scope;
    if (whole->kind == EXPR_INDEX)
        return trace_pointer(trace, whole->operands[0]);
    if (whole->kind != EXPR_VARIABLE) // a literal or a temporary
        return whole->kind != EXPR_OPAQUE || whole->is_transparent;
    if (needs_no_acquire(scope, whole->variable))
        return true;
    // The size of a struct leaves out a flexible member, and an array in another file has none.
    bool has_size = is_automatic(whole->variable) ||
                    (whole->type->kind == TYPE_ARRAY && whole->type->size >= 0) ||
                    (whole->type->kind == TYPE_RECORD && !whole->type->holds_array);
    if (!can_name(scope, whole->variable))
        return false;
    if (has_size)
        return found(trace, TOUCH_VALUE, whole);
    Unit *unit = scope->program->unit;
    Expr *address = expr_new(unit, EXPR_ADDRESS, type_pointer(unit, whole->type), 1);
    address->operands[0] = whole;
    return found(trace, TOUCH_OBJECT, address);
}

// The value that a changed pointer had before the stretch, if it may still be in use.
static bool trace_first_value(Trace *trace, Expr *pointer)
{
    const Scope *scope = trace->scope;
    Variable *variable = pointer->variable;
    if (g_hash_table_contains(scope->changes.declared, variable))
        return is_automatic(variable);
    if (g_ptr_array_find(scope->assigned, variable, NULL)) {
        if (!trace->is_indirect)
            return true;
        if (variable->storage == STORAGE_LOCAL && !variable->initializer)
            return false; // reading it would draw a warning
    }
    return !scope->must_last && can_name(scope, variable) &&
           !may_be_unset(scope->program, pointer) && found_pointer(trace, pointer);
}

static int compare_places(const void *left, const void *right)
{
    const Place *first = &((const Expr *)left)->place, *second = &((const Expr *)right)->place;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

static bool trace_variable(Trace *trace, Expr *pointer)
{
    const Changes *changes = &trace->scope->changes;
    GHashTable *values = g_hash_table_lookup(changes->variables, pointer->variable);
    if (!values || g_hash_table_contains(values, NULL) || pointer->type->is_volatile ||
        changes_secretly(changes, pointer->variable, pointer->type))
        return false;
    if (!trace_first_value(trace, pointer))
        return false;
    if (!g_hash_table_add(trace->followed, pointer->variable))
        return true;
    Trace earlier = *trace;
    earlier.is_indirect = true;
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(values), compare_places);
    for (const GList *value = sorted; value; value = value->next)
        if (!trace_pointer(&earlier, value->data))
            return false;
    return true;
}

static bool returns_fresh(Program *program, const Expr *call)
{
    const LibraryFunction *function = trusted_library(program, call);
    Facts *callee = known_callee(program, call);
    if (!callee)
        return function && function->traits & LIBRARY_FRESH;
    const Effects *summary = callee->is_active ? NULL : summary_of(program, callee);
    return summary && summary->returns_fresh;
}

// Such memory needs no acquire only as long as no active call leaves it on other ranks.
static bool trace_call(Scope *scope, const Expr *call)
{
    if (scope->must_last || !returns_fresh(scope->program, call))
        return false;
    scope->effects->trusts_fresh = true;
    scope_note_need(scope, false);
    return true;
}

// <ctype.h> keeps its tables behind a pointer that a function returns.
static bool is_library_table(const Expr *pointer)
{
    const Function *callee = pointer->kind == EXPR_INDEX ? expr_callee(pointer->operands[0]) : NULL;
    return callee && g_str_has_prefix(callee->name, "__ctype_");
}

static bool can_hoist_pointer(const Trace *trace, Expr *pointer)
{
    const Scope *scope = trace->scope;
    return is_small(pointer) && can_hoist(scope, pointer, is_reached(scope) && !trace->is_indirect);
}

// For a pointer from a table that can be hoisted, or from a table of such: the same element with
// any subscripts. Otherwise NULL.
static Expr *any_row(const Trace *trace, Expr *pointer)
{
    const Program *program = trace->scope->program;
    if (pointer->kind != EXPR_INDEX || pointer->type->kind != TYPE_POINTER ||
        !keeps_contents(trace->scope, pointer))
        return NULL;
    Expr *table = pointer->operands[0];
    table = can_hoist_pointer(trace, table) ? table : any_row(trace, table);
    if (!table)
        return NULL;
    Expr *row = expr_copy(program->unit, pointer);
    row->operands[0] = table;
    row->operands[1] = program->any_subscript;
    return row;
}

// Returns false if the pointer may lead anywhere.
static bool trace_pointer(Trace *trace, Expr *pointer)
{
    Expr *whole = addressed_lvalue(pointer);
    if (whole)
        return trace_lvalue(trace, whole);
    pointer = base_pointer(pointer);
    bool is_null = pointer->kind == EXPR_CAST && pointer->operands[0]->kind == EXPR_INTEGER &&
                   pointer->operands[0]->value == 0;
    if (is_null || is_library_table(pointer))
        return true;
    if (pointer->kind == EXPR_CONDITIONAL)
        return trace_pointer(&(Trace){trace->scope, trace->touches, trace->followed, true},
                             pointer->operands[1]) &&
               trace_pointer(&(Trace){trace->scope, trace->touches, trace->followed, true},
                             pointer->operands[2]);
    Expr *hoisted = can_hoist_pointer(trace, pointer) ? pointer : any_row(trace, pointer);
    if (hoisted)
        return found_pointer(trace, hoisted);
    if (pointer->kind == EXPR_ASSIGN || pointer->kind == EXPR_INCREMENT)
        return trace_pointer(trace, pointer->operands[pointer->op == OP_NONE]);
    if (pointer->kind == EXPR_CALL)
        return trace_call(trace->scope, pointer);
    return pointer->kind == EXPR_VARIABLE && trace_variable(trace, pointer);
}

// Fills `objects`, and returns whether they are all that the touch may reach.
static bool find_objects(Scope *scope, const Touch *touch, GPtrArray *objects)
{
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    Trace trace = {scope, objects, followed, false};
    return touch->kind == TOUCH_VALUE ? trace_lvalue(&trace, enclosing_lvalue(touch->expr))
                                      : trace_pointer(&trace, touch->expr);
}

bool scope_is_fresh(Scope *scope, Expr *pointer)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    const Expr *whole = addressed_lvalue(pointer);
    return find_objects(scope, &(Touch){.kind = TOUCH_OBJECT, .expr = pointer}, objects) &&
           objects->len == 0 && !(whole && whole->variable);
}

static bool is_exact(const Scope *scope, const Touch *touch)
{
    if (touch->kind == TOUCH_OBJECT || scope->effects->touches->len >= MOST_NARROW_TOUCHES ||
        !is_small(touch->expr))
        return false;
    if (touch->kind == TOUCH_VALUE)
        return (touch->expr->type->size >= 0 || touch->expr->variable) &&
               can_hoist_address(scope, touch->expr, is_reached(scope));
    // A length that the program would not have used may be anything.
    return is_reached(scope) && is_small(touch->bytes) && can_hoist(scope, touch->expr, true) &&
           can_hoist(scope, touch->bytes, true);
}

// The host's table of rows is always up to date, unless a kernel stores pointers.
static bool only_reads_row(const Scope *scope, const Touch *touch)
{
    const Expr *lvalue = touch->expr;
    if (touch->kind != TOUCH_VALUE || touch->writes || scope->program->sites_write_pointers ||
        lvalue->kind != EXPR_INDEX || lvalue->type->kind != TYPE_POINTER)
        return false;
    const Expr *table = lvalue->operands[0];
    return !expr_is_decay(table) || table->operands[0]->kind == EXPR_VARIABLE;
}

static void note_valid(Scope *scope, const Expr *lvalue)
{
    while (lvalue->kind == EXPR_MEMBER)
        lvalue = lvalue->operands[0];
    if (lvalue->kind == EXPR_INDEX && lvalue->operands[1]->kind == EXPR_INTEGER &&
        lvalue->operands[1]->value == 0 && scope->valid->len < MOST_TOUCHES)
        g_ptr_array_add(scope->valid, lvalue->operands[0]);
}

void scope_touch(Scope *scope, Touch touch)
{
    // These have no address of their own.
    while (touch.kind == TOUCH_VALUE &&
           (touch.expr->is_bit_field || touch.expr->kind == EXPR_UNARY))
        touch.expr = touch.expr->operands[0];
    if (touch.kind == TOUCH_BYTES)
        touch.expr = without_pointer_casts(touch.expr);
    const Variable *variable = touched_variable(&touch);
    if ((variable && needs_no_acquire(scope, variable)) || only_reads_row(scope, &touch))
        return;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    if (is_exact(scope, &touch)) {
        record(scope, touch);
        if (touch.kind == TOUCH_VALUE && is_reached(scope))
            note_valid(scope, touch.expr);
    } else if (find_objects(scope, &touch, objects)) {
        FOR_EACH (Touch, object, objects)
            record(scope, (Touch){object->kind, object->expr, NULL, touch.writes});
    } else {
        scope_touch_everything(scope, touch.writes ? REACH_WRITE : REACH_READ);
    }
}
