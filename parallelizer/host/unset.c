// Finds where a local without an initializer has been given a value. An acquire that read it
// elsewhere would be harmless, but would draw a warning that the user's own code does not.
#include "host/program.h"

typedef struct {
    Program *program;
    Stmt *stmt;
} Walk;

// Whether the parent cannot run without setting the variable, given that its child cannot.
static bool sets_too(GHashTable *setters, const Stmt *parent, const Stmt *child)
{
    if (parent->kind == STMT_IF)
        return g_hash_table_contains(setters, parent->body) &&
               g_hash_table_contains(setters, parent->otherwise);
    return parent->kind == STMT_BLOCK || parent->kind == STMT_DO || parent->is_jump_target ||
           child == parent->start;
}

static bool note_assignment(Expr *expr, void *data)
{
    const Walk *walk = data;
    Variable *variable = expr->kind == EXPR_ASSIGN ? expr->operands[0]->variable : NULL;
    if (!variable || variable->storage != STORAGE_LOCAL || variable->initializer)
        return true;
    GHashTable *setters = g_hash_table_lookup(walk->program->setters, variable);
    if (!setters) {
        setters = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(walk->program->setters, variable, setters);
    }
    Stmt *stmt = walk->stmt;
    while (g_hash_table_add(setters, stmt) && stmt->parent && sets_too(setters, stmt->parent, stmt))
        stmt = stmt->parent;
    return true;
}

static bool enter_stmt(Stmt *stmt, void *data)
{
    const Walk *walk = data;
    if (stmt != walk->stmt)
        walk_stmt(stmt, &(Visitor){enter_stmt, note_assignment, &(Walk){walk->program, stmt}});
    return stmt == walk->stmt;
}

void find_setters(Program *program)
{
    FOR_EACH (Function, function, program->unit->functions)
        if (function->body)
            enter_stmt(function->body, &(Walk){program, NULL});
}

static gboolean surrounds(void *key, void *value G_GNUC_UNUSED, void *data)
{
    const Place *outer = &((const Stmt *)key)->place, *inner = data;
    return outer->begin <= inner->begin && inner->end <= outer->end;
}

bool may_be_unset(const Program *program, Expr *use)
{
    GHashTable *setters = g_hash_table_lookup(program->setters, use->variable);
    return setters && !use->variable->address_taken &&
           !g_hash_table_find(setters, surrounds, &use->place);
}
