// A word in the main file's own text is replaced. One that comes from a macro is redefined for the
// length of the statement or function that holds it.
#include "host/renames.h"

#include "ir/source.h"

#include <string.h>

// No kernel is worth launching on so little, and lists and trees allocate it by the million.
enum { LARGEST_SPARED_BYTES = 128 };

typedef struct {
    Program *program;
    Edits *edits;
    Stmt *stmt;         // the innermost editable one
    GPtrArray *pending; // Expr: its calls from macros
    GPtrArray *defined; // char: the names that enclosing statements have redefined
} Renamer;

static bool is_spared(const Expr *call)
{
    int64_t bytes = 1;
    for (int i = 1; i < call->operand_count; i++) {
        const Expr *factor = call->operands[i];
        factor = factor->kind == EXPR_CAST ? factor->operands[0] : factor;
        if (factor->kind != EXPR_INTEGER || (uint64_t)factor->value > LARGEST_SPARED_BYTES)
            return false;
        bytes = MIN(bytes * factor->value, LARGEST_SPARED_BYTES + 1);
    }
    return bytes <= LARGEST_SPARED_BYTES;
}

// NULL if the call stays as it is.
const char *runtime_name(const Program *program, const Expr *call)
{
    const LibraryFunction *function = library_function(call);
    if (!function || g_str_has_prefix(expr_callee(call)->name, "__builtin_"))
        return NULL;
    if (function->traits & LIBRARY_EXITS_NOW)
        return "bpar_exit_now";
    if (!program->is_instrumented)
        return NULL;
    if (function->traits & LIBRARY_EXITS)
        return watchful_main(program) ? "bpar_exit" : "bpar_release_and_exit";
    if (function->traits & LIBRARY_FREES ||
        (function->traits & LIBRARY_ALLOCATES && !is_spared(call)))
        return unit_format(program->unit, "bpar_%s", expr_callee(call)->name);
    return NULL;
}

bool is_spelled_out(const Source *source, const Expr *call)
{
    const Expr *callee = call->operands[0];
    const Token *token = source_token_at(source, callee->place.begin);
    return callee->place.in_main_file && !token->is_macro &&
           source_token_is(source, token, callee->function->name);
}

static bool find_call(Expr *expr, void *data)
{
    Renamer *renamer = data;
    const char *name = runtime_name(renamer->program, expr);
    if (!name)
        return true;
    const Expr *callee = expr->operands[0];
    if (is_spelled_out(renamer->program->unit->source, expr)) {
        edits_replace(renamer->edits, callee->place.begin, callee->place.end, name);
        g_hash_table_add(renamer->program->renamed, expr);
    } else {
        g_ptr_array_add(renamer->pending, expr);
    }
    return true;
}

static bool stays_in_statement(Stmt *stmt, void *data)
{
    return stmt == ((Renamer *)data)->stmt || !stmt->is_editable;
}

// Clears the name if a member or variable may have it too.
static bool find_namesake(Expr *expr, void *data)
{
    const char **name = data;
    const char *own = expr->variable ? expr->variable->name : expr->text;
    if (g_strcmp0(own, *name) == 0 || expr->kind == EXPR_LIST)
        *name = NULL;
    return true;
}

static void redefine(Renamer *renamer, Expr *call)
{
    Unit *unit = renamer->program->unit;
    const char *name = expr_callee(call)->name;
    if (!g_ptr_array_find(renamer->defined, name, NULL)) {
        walk_stmt(renamer->stmt, &(Visitor){NULL, find_namesake, (void *)&name});
        if (!name || source_defines(unit->source, name))
            return;
        edits_add_line(
            renamer->edits, renamer->stmt->lead, 0,
            unit_format(unit, "#define %s %s", name, runtime_name(renamer->program, call)));
        g_ptr_array_add(renamer->defined, (void *)name);
    }
    g_hash_table_add(renamer->program->renamed, call);
}

// A macro that supplies its own semicolon is often followed by another.
static size_t end_with_semicolon(const Source *source, const Stmt *stmt)
{
    const Token *next = source_token_at(source, stmt->place.end);
    return next->begin == stmt->place.end && source_token_is(source, next, ";") ? next->end
                                                                                : stmt->place.end;
}

static bool rename_in(Stmt *stmt, void *data)
{
    const Renamer *outer = data;
    if (stmt == outer->stmt || !stmt->is_editable)
        return true;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Renamer renamer = {outer->program, outer->edits, stmt, pending, outer->defined};
    unsigned inherited = renamer.defined->len;
    walk_stmt(stmt, &(Visitor){stays_in_statement, find_call, &renamer});
    FOR_EACH (Expr, call, pending)
        redefine(&renamer, call);
    walk_stmt(stmt, &(Visitor){rename_in, NULL, &renamer});
    while (renamer.defined->len > inherited) {
        const char *name = g_ptr_array_steal_index(renamer.defined, renamer.defined->len - 1);
        edits_add_line(renamer.edits, end_with_semicolon(renamer.program->unit->source, stmt), 0,
                       unit_format(renamer.program->unit, "#undef %s", name));
    }
    return false;
}

void rename_calls(Program *program, Edits *edits)
{
    g_autoptr(GPtrArray) defined = g_ptr_array_new();
    Renamer renamer = {.program = program, .edits = edits, .defined = defined};
    FOR_EACH (Function, function, program->unit->functions)
        walk_stmt(function->body, &(Visitor){rename_in, NULL, &renamer});
}

// The keyword in the variable's declaration, or NULL if a macro supplies it.
static const Token *find_keyword(const Source *source, const Variable *variable)
{
    const Token *token = source_token_at(source, variable->place.begin);
    for (; variable->place.in_main_file && token->begin < variable->place.end; token++)
        if (source_token_is(source, token, "register"))
            return token;
    return NULL;
}

static void remove_register(Edits *edits, const Site *site, const Variable *variable,
                            GHashTable *done)
{
    const Source *source = edits->unit->source;
    const Token *keyword = find_keyword(source, variable);
    if (keyword && g_hash_table_add(done, (void *)keyword)) {
        // In old C the keyword alone declares an int.
        const Token *last = keyword + 2;
        bool is_alone = keyword->begin == variable->place.begin &&
                        strchr(",;=)", source->text[last->begin]) != NULL;
        edits_replace(edits, keyword->begin, keyword->end, is_alone ? "int" : "/* register */");
    } else if (!keyword && g_hash_table_add(done, site->function)) {
        edits_add_line(edits, site->function->place.begin, 0, "#define register");
        edits_add_line(edits, site->function->place.end, 0, "#undef register");
    }
}

void remove_registers(const Parallelization *parallelization, Edits *edits)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH (Site, site, parallelization->sites) {
        FOR_EACH (Variable, variable, site->addressed)
            if (variable->is_register)
                remove_register(edits, site, variable, done);
        FOR_EACH (Variable, variable, site->arrays)
            if (variable->is_register)
                remove_register(edits, site, variable, done);
    }
}

typedef struct {
    const Program *program;
    const Site *site;
    Edits *edits;
    GHashTable *done; // Variable
} Presetting;

// Whether an initializer can be written right after the declarator.
static bool ends_plainly(const Source *source, const Variable *variable)
{
    const Token *next = source_token_at(source, variable->place.end);
    return variable->place.in_main_file &&
           source_token_is(source, source_token_before(source, variable->place.end),
                           variable->name) &&
           (source_token_is(source, next, ",") || source_token_is(source, next, ";"));
}

static bool preset(Expr *expr, void *data)
{
    const Presetting *pass = data;
    Variable *variable = expr->variable;
    if (variable && (type_is_arithmetic(expr->type) || expr->type->kind == TYPE_POINTER) &&
        variable->place.end <= pass->site->stmt->place.begin && may_be_unset(pass->program, expr) &&
        ends_plainly(pass->edits->unit->source, variable) && g_hash_table_add(pass->done, variable))
        edits_replace(pass->edits, variable->place.end, variable->place.end, " = 0");
    return true;
}

void preset_locals(const Program *program, const Parallelization *parallelization, Edits *edits)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH (Site, site, parallelization->sites)
        walk_stmt(site->stmt, &(Visitor){NULL, preset, &(Presetting){program, site, edits, done}});
}
