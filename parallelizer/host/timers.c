#include "host/timers.h"

#include "ir/print.h"
#include "ir/source.h"

enum { MOST_BRIEF_TRIPS = 64 };

typedef struct {
    const Program *program;
    GPtrArray *loops;    // TimedLoop
    GHashTable *covered; // Function: a loop calls it, and is charged with its time
    const Function *function;
    bool avoids_branches;
} Search;

static bool is_within(const Stmt *stmt, const Stmt *outer)
{
    while (stmt && stmt != outer)
        stmt = stmt->parent;
    return stmt != NULL;
}

// Nothing inside such a loop launches, and so one timer serves for all of it.
static bool runs_undivided(const Search *search, const Stmt *stmt)
{
    return is_loop(stmt) && (g_hash_table_contains(search->program->sites, stmt) ||
                             !g_hash_table_contains(search->program->launching, stmt));
}

static bool cover_callee(Expr *expr, void *data)
{
    const Search *search = data;
    Function *callee = expr_callee(expr);
    if (callee && callee->body && g_hash_table_add(search->covered, callee))
        walk_stmt(callee->body, &(Visitor){NULL, cover_callee, data});
    return true;
}

static bool cover_calls(Stmt *stmt, void *data)
{
    if (!runs_undivided(data, stmt))
        return true;
    walk_stmt(stmt, &(Visitor){NULL, cover_callee, data});
    return false;
}

// ---- Loops that get no timer ----

typedef struct {
    const Stmt *loop;
    GHashTable *labels; // the loop's own
    bool is_entered, is_plain;
} Inspection;

static const Stmt *switch_of(const Stmt *stmt)
{
    while (stmt && stmt->kind != STMT_SWITCH)
        stmt = stmt->parent;
    return stmt;
}

static bool inspect_inside(Stmt *stmt, void *data)
{
    Inspection *inspection = data;
    inspection->is_plain &= stmt == inspection->loop || !is_loop(stmt);
    if (stmt->kind == STMT_LABEL)
        g_hash_table_add(inspection->labels, (char *)stmt->label);
    else if (stmt->is_jump_target)
        inspection->is_entered |= !is_within(switch_of(stmt), inspection->loop);
    else if (stmt->kind == STMT_OPAQUE) // a computed goto may not leave a cleanup's scope
        inspection->is_entered = true;
    return true;
}

static bool inspect_call(Expr *expr, void *data)
{
    ((Inspection *)data)->is_plain &= expr->kind != EXPR_CALL;
    return true;
}

static bool inspect_outside(Stmt *stmt, void *data)
{
    Inspection *inspection = data;
    inspection->is_entered |=
        stmt->kind == STMT_OPAQUE ||
        (stmt->kind == STMT_GOTO && g_hash_table_contains(inspection->labels, stmt->label));
    return stmt != inspection->loop;
}

static bool has_low_bound(const Stmt *loop)
{
    const Expr *test = loop->expr;
    const Expr *bound =
        test && test->kind == EXPR_BINARY && test->op == OP_LESS ? test->operands[1] : NULL;
    while (bound && bound->kind == EXPR_CAST)
        bound = bound->operands[0];
    return loop->kind == STMT_FOR && bound && bound->kind == EXPR_INTEGER && bound->value > 0 &&
           bound->value <= MOST_BRIEF_TRIPS;
}

// Another compiler may take a pragma there that this one has not.
static bool follows_directive(const Source *source, const Stmt *loop)
{
    const Token *before = source_token_before(source, loop->place.begin);
    return !before || loop->lead != loop->place.begin ||
           source_directive_index(source, before->end) !=
               source_directive_index(source, loop->place.begin);
}

// Loops that bpar cannot see may call it.
static bool may_be_hot(const Search *search)
{
    const Facts *facts = facts_of(search->program, search->function);
    bool is_exported = search->program->has_siblings && search->function->is_external &&
                       !g_str_equal(search->function->name, "main");
    return search->function->address_taken || (is_exported && !facts->is_active);
}

// No jump may enter a timer's block from outside. A brief loop would only be slowed.
static bool can_be_timed(const Search *search, Stmt *loop)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Inspection inspection = {loop, labels, .is_plain = true};
    walk_stmt(loop, &(Visitor){inspect_inside, inspect_call, &inspection});
    if (g_hash_table_size(labels))
        walk_stmt(search->function->body, &(Visitor){inspect_outside, NULL, &inspection});
    return loop->is_editable && !inspection.is_entered &&
           !follows_directive(search->program->unit->source, loop) &&
           !(inspection.is_plain && (has_low_bound(loop) || may_be_hot(search)));
}

// ---- Edits ----

// What ends such a site would come after the timer's end, and may be more than a brace.
static bool ends_with_site(const Search *search, const Stmt *stmt)
{
    while (stmt && !g_hash_table_contains(search->program->sites, stmt))
        stmt = stmt->otherwise ? stmt->otherwise : stmt->body;
    return stmt != NULL;
}

static bool take_loop(Stmt *stmt, void *data)
{
    const Search *search = data;
    bool is_undivided = runs_undivided(search, stmt);
    bool is_wanted =
        is_undivided || (is_loop(stmt) && !enclosing_loop(stmt) && !ends_with_site(search, stmt));
    if (is_wanted && can_be_timed(search, stmt)) {
        TimedLoop *loop = unit_allocate(search->program->unit, sizeof *loop);
        *loop = (TimedLoop){stmt, search->avoids_branches};
        g_ptr_array_add(search->loops, loop);
    }
    return !is_undivided;
}

static bool stay_out(G_GNUC_UNUSED Expr *expr, G_GNUC_UNUSED void *data)
{
    return false;
}

static bool find_unset(Expr *expr, void *data)
{
    Search *search = data;
    search->avoids_branches |= expr->kind == EXPR_VARIABLE && may_be_unset(search->program, expr);
    return true;
}

// In a file that is not instrumented, nothing is known of unset variables, but main starts each of
// its timers only once.
static void take_function(Search *search, const Function *function)
{
    search->function = function;
    search->avoids_branches =
        !search->program->is_instrumented && g_str_equal(function->name, "main");
    walk_stmt(function->body, &(Visitor){NULL, find_unset, search});
    walk_stmt(function->body, &(Visitor){take_loop, stay_out, search});
}

GPtrArray *timed_loops(const Program *program)
{
    Unit *unit = program->unit;
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    Search search = {program, unit_list(unit), covered, NULL, false};
    const GPtrArray *functions = unit->obstacle ? NULL : unit->functions;
    FOR_EACH (Function, function, functions)
        if (function->body)
            walk_stmt(function->body, &(Visitor){cover_calls, NULL, &search});
    FOR_EACH (Function, function, functions)
        if (function->body && !g_hash_table_contains(covered, function) &&
            !function->is_replaceable && can_be_instrumented(unit, function))
            take_function(&search, function);
    return search.loops;
}

void close_timers(const GPtrArray *loops, Edits *edits)
{
    FOR_EACH (TimedLoop, loop, loops)
        edits_replace(edits, loop->stmt->place.end, loop->stmt->place.end, " }");
}

void open_timers(const GPtrArray *loops, Edits *edits)
{
    Unit *unit = edits->unit;
    unsigned count = 0;
    FOR_EACH (TimedLoop, loop, loops) {
        const Stmt *stmt = loop->stmt;
        const char *place = unit_format(unit, "%s:%u", stmt->place.file, stmt->place.line);
        edits_replace(edits, stmt->lead, stmt->lead,
                      unit_format(unit, "{ BPAR_TIMED%s(%u, %s); ",
                                  loop->is_by_calls ? "_BY_CALLS" : "", ++count,
                                  print_string(unit, place)));
    }
}
