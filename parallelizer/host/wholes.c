#include "host/wholes.h"

#include "ir/source.h"

typedef struct {
    Stmt *source, *target;
    unsigned from, to; // their numbers
} Jump;

// The numbers of a statement and of the last one within it, counted in source order.
typedef struct {
    unsigned first, last;
} Span;

typedef struct {
    Program *program;
    Stmt *body, *stmt;
    GHashTable *wholes;
    GHashTable *spans;                       // Stmt -> Span
    GHashTable *labels;                      // name -> Stmt
    GPtrArray *cases, *gotos, *declarations; // Stmt
    GArray *jumps;
    bool has_unknown_jump; // computed, in assembly, or to a name that __label__ repeats
} Finder;

bool needs_bracket(const Program *program, const Variable *variable)
{
    return is_automatic(variable) && is_exposed(program, variable);
}

bool is_in_list(const Stmt *stmt)
{
    const Stmt *parent = stmt->parent;
    return parent && (parent->kind == STMT_BLOCK || (parent->is_jump_target && is_in_list(parent)));
}

Stmt *scope_of(const Stmt *declaration)
{
    return declaration->parent->is_jump_target ? scope_of(declaration->parent)
                                               : declaration->parent;
}

static bool holds(Span span, unsigned number)
{
    return span.first <= number && number <= span.last;
}

static Stmt *enclosing(Stmt *stmt, StmtKind kind)
{
    do
        stmt = stmt->parent;
    while (stmt && stmt->kind != kind);
    return stmt;
}

Wholeness wholeness_of(GHashTable *wholes, const Stmt *stmt)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(wholes, stmt));
}

// Returns whether that is news.
static bool keep_whole(Finder *finder, Stmt *stmt, Wholeness reason)
{
    reason = MAX(reason, wholeness_of(finder->wholes, stmt));
    return g_hash_table_insert(finder->wholes, stmt, GUINT_TO_POINTER(reason));
}

static void keep_whole_if_launching(Finder *finder, Stmt *stmt)
{
    if (g_hash_table_contains(finder->program->launching, stmt))
        keep_whole(finder, stmt, WHOLE_FOR_LIFETIME);
}

// ---- The survey ----

// Memory without a name has no bracket. The runtime tracks none that is a single element.
static bool survey_expr(Expr *expr, void *data)
{
    Finder *finder = data;
    const LibraryFunction *function = library_function(expr);
    if (function && function->traits & LIBRARY_STACK)
        keep_whole_if_launching(finder, finder->body);
    const Expr *temporary = addressed_temporary(expr);
    if (temporary && temporary->type->holds_array) {
        Stmt *block = enclosing(finder->stmt, STMT_BLOCK);
        keep_whole_if_launching(finder, block ? block : finder->body);
    }
    return true;
}

static bool survey_stmt(Stmt *stmt, void *data)
{
    Finder *finder = data;
    if (stmt != finder->stmt) {
        Stmt *outer = finder->stmt;
        Span *span = unit_allocate(finder->program->unit, sizeof *span);
        g_hash_table_insert(finder->spans, stmt, span);
        span->first = g_hash_table_size(finder->spans);
        finder->stmt = stmt;
        walk_stmt(stmt, &(Visitor){survey_stmt, survey_expr, finder});
        finder->stmt = outer;
        span->last = g_hash_table_size(finder->spans);
        return false;
    }
    if (stmt->kind == STMT_LABEL)
        finder->has_unknown_jump |= !g_hash_table_insert(finder->labels, (void *)stmt->label, stmt);
    else if (stmt->is_jump_target)
        g_ptr_array_add(finder->cases, stmt);
    else if (stmt->kind == STMT_GOTO)
        g_ptr_array_add(finder->gotos, stmt);
    else if (stmt->kind == STMT_DECLARE)
        g_ptr_array_add(finder->declarations, stmt);
    else if (stmt->kind == STMT_OPAQUE)
        finder->has_unknown_jump = true;
    return true;
}

static Span span_of(const Finder *finder, const Stmt *stmt)
{
    return *(Span *)g_hash_table_lookup(finder->spans, stmt);
}

static void add_jump(Finder *finder, Stmt *source, Stmt *target)
{
    Jump jump = {source, target, span_of(finder, source).first, span_of(finder, target).first};
    g_array_append_val(finder->jumps, jump);
}

static void find_jumps(Finder *finder)
{
    FOR_EACH (Stmt, target, finder->cases)
        add_jump(finder, enclosing(target, STMT_SWITCH), target);
    FOR_EACH (Stmt, source, finder->gotos)
        add_jump(finder, source, g_hash_table_lookup(finder->labels, source->label));
    if (finder->has_unknown_jump && g_hash_table_size(finder->labels))
        keep_whole(finder, finder->body, WHOLE_FOR_JUMP);
}

// ---- Brackets ----

static bool can_bracket(const Finder *finder, Stmt *declaration, const Variable *variable)
{
    if (!declaration->is_editable || !is_in_list(declaration) ||
        source_defines(finder->program->unit->source, variable->name))
        return false;
    Span scope = {span_of(finder, declaration).last + 1,
                  span_of(finder, scope_of(declaration)).last};
    for (unsigned i = 0; i < finder->jumps->len; i++) {
        const Jump *jump = &g_array_index(finder->jumps, Jump, i);
        if (holds(scope, jump->to) && !holds(scope, jump->from))
            return false;
    }
    return true;
}

static bool clear_if_mentioned(Expr *expr, void *data)
{
    const Variable **variable = data;
    if (expr->variable == *variable)
        *variable = NULL;
    return true;
}

static bool is_mentioned(Stmt *stmt, const Variable *variable)
{
    walk_stmt(stmt, &(Visitor){NULL, clear_if_mentioned, (void *)&variable});
    return !variable;
}

static void check_declaration(Finder *finder, Stmt *declaration)
{
    Stmt *scope = scope_of(declaration);
    FOR_EACH (Variable, variable, declaration->variables) {
        bool is_bracketed = needs_bracket(finder->program, variable);
        if (variable->has_cleanup) // its function runs wherever the scope is left
            keep_whole(finder, scope, WHOLE_FOR_LIFETIME);
        else if (is_bracketed && !can_bracket(finder, declaration, variable))
            keep_whole_if_launching(finder, scope);
        else if (is_bracketed && is_mentioned(declaration, variable)) // before the bracket opens
            keep_whole_if_launching(finder, declaration);
    }
}

// ---- Jumps ----

static bool may_be_piece(const Finder *finder, const Stmt *stmt)
{
    return !stmt->is_editable || is_loop(stmt) || g_hash_table_contains(finder->wholes, stmt) ||
           g_hash_table_contains(finder->program->sites, stmt) ||
           (stmt->body && !stmt->body->is_editable) ||
           (stmt->otherwise && !stmt->otherwise->is_editable);
}

// A jump into a piece would miss the acquires before it, so the piece grows to hold the jump.
static bool widen_for(Finder *finder, const Jump *jump)
{
    bool is_blocked = !labelled(jump->target)->is_editable;
    Stmt *common = jump->target;
    for (; !holds(span_of(finder, common), jump->from); common = common->parent)
        is_blocked |= may_be_piece(finder, common);
    return is_blocked && keep_whole(finder, common, WHOLE_FOR_JUMP);
}

static bool widen(Finder *finder)
{
    bool has_grown = false;
    for (unsigned i = 0; i < finder->jumps->len; i++)
        has_grown |= widen_for(finder, &g_array_index(finder->jumps, Jump, i));
    return has_grown;
}

GHashTable *find_wholes(Program *program, Function *function)
{
    Unit *unit = program->unit;
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(Jump));
    g_autoptr(GHashTable) spans = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Finder finder = {.program = program,
                     .body = function->body,
                     .wholes = g_hash_table_new(NULL, NULL),
                     .spans = spans,
                     .labels = labels,
                     .cases = unit_list(unit),
                     .gotos = unit_list(unit),
                     .declarations = unit_list(unit),
                     .jumps = jumps};
    walk_stmt(function->body, &(Visitor){survey_stmt, survey_expr, &finder});
    find_jumps(&finder);
    FOR_EACH (Stmt, declaration, finder.declarations)
        check_declaration(&finder, declaration);
    while (widen(&finder))
        ;
    return finder.wholes;
}
