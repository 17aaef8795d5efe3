#include "host/program.h"

#include "host/siblings.h"
#include "ir/signature.h"
#include "ir/source.h"

Facts *facts_of(const Program *program, const Function *function)
{
    return g_hash_table_lookup(program->facts, function);
}

Facts *known_callee(const Program *program, const Expr *call)
{
    Facts *facts = facts_of(program, expr_callee(call));
    return facts && !facts->function->is_replaceable && !facts->is_opaque ? facts : NULL;
}

const LibraryFunction *trusted_library(const Program *program, const Expr *call)
{
    const LibraryFunction *function = library_function(call);
    unsigned doubtful = (program->has_signal_handlers ? LIBRARY_ABORTS : 0) |
                        (program->has_custom_streams ? LIBRARY_STREAM : 0) |
                        (program->has_mappings ? LIBRARY_FILE | LIBRARY_EXITS_NOW : 0);
    return function && !(function->traits & doubtful) ? function : NULL;
}

bool is_active_call(const Program *program, const Expr *expr)
{
    const Facts *callee = known_callee(program, expr);
    return callee ? callee->is_active : g_hash_table_contains(program->sibling_calls, expr);
}

bool may_be_pointed_at(const Program *program, const Variable *variable)
{
    return variable->is_external || g_hash_table_contains(program->escaped, variable);
}

bool is_exposed(const Program *program, const Variable *variable)
{
    return is_aggregate(variable->type) && (may_be_pointed_at(program, variable) ||
                                            g_hash_table_contains(program->launched, variable));
}

Stmt *labelled(const Stmt *label)
{
    return label->body ? label->body : label->children->pdata[0];
}

size_t entry_of(const Unit *unit, const Function *function)
{
    const Stmt *body = function->body;
    if (!body->place.in_main_file || !body->children->len)
        return 0;
    const Stmt *first = body->children->pdata[0];
    if (first->is_editable) {
        bool must_be_first = source_token_is(
            unit->source, source_token_at(unit->source, first->place.begin), "__label__");
        return must_be_first ? 0 : first->lead;
    }
    const Token *brace = source_token_at(unit->source, body->place.begin);
    return source_token_is(unit->source, brace, "{") ? brace->end : 0;
}

Facts *watchful_main(const Program *program)
{
    FOR_EACH (Function, function, program->unit->has_hooks ? NULL : program->unit->functions) {
        Facts *facts = facts_of(program, function);
        if (facts && facts->is_active && g_str_equal(function->name, "main"))
            return facts->callers->len || function->address_taken ? NULL : facts;
    }
    return NULL;
}

// ---- The call graph ----

typedef struct {
    Program *program;
    Facts *facts;
    Stmt *stmt;
} Walk;

static bool note_declarations(Stmt *stmt, void *data)
{
    const Walk *walk = data;
    FOR_EACH (Variable, variable, stmt->variables) {
        g_hash_table_add(walk->facts->names, (void *)variable->name);
        walk->program->has_cleanups |= variable->has_cleanup;
    }
    FOR_EACH (char, name, stmt->other_names)
        g_hash_table_add(walk->facts->names, name);
    return true;
}

static bool note_call(Expr *expr, void *data)
{
    const Walk *walk = data;
    Facts *callee = facts_of(walk->program, expr_callee(expr));
    if (callee)
        g_ptr_array_add(callee->callers, walk->facts);
    return true;
}

static void walk_function(Program *program, Function *function, Visitor visitor)
{
    visitor.data = &(Walk){program, facts_of(program, function), NULL};
    walk_expr(function->lengths, &visitor);
    walk_stmt(function->body, &visitor);
}

static void facts_free(void *data)
{
    Facts *facts = data;
    g_hash_table_unref(facts->names);
    changes_clear(&facts->changes);
    g_free(facts);
}

static void add_facts(Program *program, Function *function)
{
    Facts *facts = g_new(Facts, 1);
    *facts = (Facts){.function = function,
                     .callers = unit_list(program->unit),
                     .names = g_hash_table_new(g_str_hash, g_str_equal),
                     .changes = changes_new(program)};
    FOR_EACH (Variable, parameter, function->parameters)
        g_hash_table_add(facts->names, (void *)parameter->name);
    g_hash_table_insert(program->facts, function, facts);
}

static bool find_memory(Expr *expr, void *data)
{
    *(bool *)data |= expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER ||
                     expr->kind == EXPR_CALL || expr->kind == EXPR_OPAQUE;
    return true;
}

// The parameters' lengths are evaluated before anything can be acquired.
bool can_be_instrumented(const Unit *unit, const Function *function)
{
    bool lengths_need_memory = false;
    walk_expr(function->lengths, &(Visitor){NULL, find_memory, &lengths_need_memory});
    return !lengths_need_memory && entry_of(unit, function);
}

static void activate(Program *program, Facts *facts)
{
    if (facts->is_active || facts->is_opaque)
        return;
    facts->is_active = can_be_instrumented(program->unit, facts->function);
    facts->is_opaque = !facts->is_active;
    if (facts->is_active && !facts->function->is_replaceable)
        FOR_EACH (Facts, caller, facts->callers)
            activate(program, caller);
}

static bool may_ask(const Walk *walk, const Expr *expr)
{
    return !walk->facts->function->is_replaceable && is_worth_asking(walk->facts->function, expr);
}

// The walk's statement is the loop that holds the call, or NULL.
static bool activate_for_sibling(Expr *expr, void *data)
{
    const Walk *walk = data;
    if (may_ask(walk, expr) && (walk->stmt || !is_incidental(walk->facts->function, expr)))
        activate(walk->program, walk->facts);
    return true;
}

static bool activate_for_loop(Stmt *stmt, void *data)
{
    const Walk *walk = data;
    if (is_loop(stmt))
        walk_stmt(stmt, &(Visitor){NULL, activate_for_sibling,
                                   &(Walk){walk->program, walk->facts, stmt}});
    return !is_loop(stmt);
}

static bool note_sibling_call(Expr *expr, void *data)
{
    const Walk *walk = data;
    if (walk->facts->is_active && may_ask(walk, expr)) {
        g_hash_table_add(walk->program->sibling_calls, expr);
        g_hash_table_add(walk->program->siblings, expr_callee(expr));
    }
    return true;
}

// ---- Statements that launch, and functions that serial loops call ----

static void mark_launching(Program *program, Stmt *stmt)
{
    while (stmt && g_hash_table_add(program->launching, stmt))
        stmt = stmt->parent;
}

static bool note_active_call(Expr *expr, void *data)
{
    const Walk *walk = data;
    if (is_active_call(walk->program, expr))
        mark_launching(walk->program, walk->stmt);
    return true;
}

static bool note_launches(Stmt *stmt, void *data)
{
    const Walk *walk = data;
    if (stmt != walk->stmt)
        walk_stmt(stmt, &(Visitor){note_launches, note_active_call,
                                   &(Walk){walk->program, walk->facts, stmt}});
    return stmt == walk->stmt;
}

static bool heat(Expr *expr, void *data)
{
    const Walk *walk = data;
    Facts *callee = facts_of(walk->program, expr_callee(expr));
    if (callee && !callee->is_hot) {
        callee->is_hot = true;
        walk_function(walk->program, callee->function, (Visitor){.expr = heat});
    }
    return true;
}

static bool find_serial_loops(Stmt *stmt, void *data)
{
    const Walk *walk = data;
    bool is_serial_loop = is_loop(stmt) && !g_hash_table_contains(walk->program->launching, stmt);
    if (is_serial_loop)
        walk_stmt(stmt, &(Visitor){NULL, heat, data});
    return !is_serial_loop;
}

// Other files call these as foreign code, perhaps from serial loops.
static void heat_from_other_files(Program *program)
{
    FOR_EACH (Function, function, program->has_siblings ? program->unit->functions : NULL)
        if (function->body && function->is_external && !facts_of(program, function)->is_active &&
            takes_only_handles(function))
            walk_function(program, function, (Visitor){.expr = heat});
}

// ---- The whole ----

static bool mentions(const Unit *unit, const char *const *names)
{
    FOR_EACH (Function, function, unit->functions)
        if (g_strv_contains(names, function->name))
            return true;
    return false;
}

static void note_library_use(Program *program)
{
    static const char *const signals[] = {"signal", "sigaction", NULL};
    static const char *const streams[] = {"fmemopen", "open_memstream", "fopencookie",
                                          "register_printf_specifier", NULL};
    static const char *const threads[] = {"pthread_create", "thrd_create", NULL};
    static const char *const mappings[] = {"mmap", "mmap64", "shmat", NULL};
    program->has_mappings = mentions(program->unit, mappings);
    program->has_signal_handlers = mentions(program->unit, signals);
    program->has_custom_streams = mentions(program->unit, streams);
    program->has_threads = mentions(program->unit, threads);
}

static void add_site(Program *program, Site *site)
{
    g_hash_table_insert(program->sites, site->stmt, site);
    FOR_EACH (Variable, variable, site->arrays)
        g_hash_table_add(program->launched, variable);
    program->sites_have_tables |= site->has_tables;
    mark_launching(program, site->stmt->parent);
    activate(program, facts_of(program, site->function));
}

static void walk_functions(Program *program, Visitor visitor)
{
    FOR_EACH (Function, function, program->unit->functions)
        if (function->body)
            walk_function(program, function, visitor);
}

static void note_site_writes(Program *program, const Site *site)
{
    g_auto(Changes) changes = changes_new(program);
    changes_add_stmt(&changes, site->stmt);
    program->sites_write_pointers |= (changes.classes | changes.local_classes) & CLASS_POINTER;
}

static void analyse(Program *program, const GPtrArray *sites)
{
    program->is_instrumented = true;
    // What the kernels of other files store is not known here.
    program->sites_write_pointers = program->has_siblings;
    FOR_EACH (Function, function, program->unit->functions)
        if (function->body)
            add_facts(program, function);
    note_library_use(program);
    walk_functions(program, (Visitor){note_declarations, note_call, NULL});
    FOR_EACH (Site, site, sites)
        add_site(program, site);
    walk_functions(program, (Visitor){activate_for_loop, activate_for_sibling, NULL});
    walk_functions(program, (Visitor){.expr = note_sibling_call});
    walk_functions(program, (Visitor){.stmt = note_launches});
    walk_functions(program, (Visitor){.stmt = find_serial_loops});
    heat_from_other_files(program);
    find_escapes(program);
    find_setters(program);
    find_function_changes(program);
    FOR_EACH (Site, site, sites)
        note_site_writes(program, site);
}

Program *program_new(Unit *unit, const Parallelization *parallelization)
{
    Program *program = g_new(Program, 1);
    *program = (Program){
        .unit = unit,
        .any_subscript = expr_new(unit, EXPR_OPAQUE, type_long(unit), 0),
        .sites = g_hash_table_new(NULL, NULL),
        .facts = g_hash_table_new_full(NULL, NULL, NULL, facts_free),
        .escaped = g_hash_table_new(NULL, NULL),
        .launched = g_hash_table_new(NULL, NULL),
        .renamed = g_hash_table_new(NULL, NULL),
        .setters = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .launching = g_hash_table_new(NULL, NULL),
        .siblings = g_hash_table_new(NULL, NULL),
        .sibling_calls = g_hash_table_new(NULL, NULL)};
    program->has_siblings = parallelization && !unit->obstacle && has_siblings(unit);
    if (parallelization && (parallelization->sites->len || program->has_siblings))
        analyse(program, parallelization->sites);
    return program;
}

void program_free(Program *program)
{
    g_hash_table_unref(program->sites);
    g_hash_table_unref(program->facts);
    g_hash_table_unref(program->escaped);
    g_hash_table_unref(program->launched);
    g_hash_table_unref(program->renamed);
    g_hash_table_unref(program->launching);
    g_hash_table_unref(program->setters);
    g_hash_table_unref(program->siblings);
    g_hash_table_unref(program->sibling_calls);
    g_free(program);
}
