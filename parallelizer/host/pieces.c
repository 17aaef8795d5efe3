#include "host/pieces.h"

#include "host/wholes.h"
#include "ir/source.h"

void place_line(Placer *placer, size_t offset, size_t model, const char *text)
{
    if (placer->edits)
        edits_add_line(placer->edits, offset, model, text);
}

void place_text(Placer *placer, size_t offset, const char *text)
{
    if (placer->edits)
        edits_replace(placer->edits, offset, offset, text);
}

bool launches(const Placer *placer, const Stmt *stmt)
{
    return g_hash_table_contains(placer->program->launching, stmt);
}

Spot spot_before(const Placer *placer, const Stmt *stmt)
{
    bool is_site = g_hash_table_contains(placer->program->sites, stmt); // which has braces already
    return (Spot){stmt->lead, stmt->place.begin, is_in_list(stmt) || is_site ? NULL : stmt,
                  stmt->kind == STMT_DECLARE && placer->unit->is_c89};
}

void open_brace(Placer *placer, const Stmt *stmt)
{
    place_line(placer, stmt->lead, stmt->parent->place.begin, "{");
}

void close_brace(Placer *placer, const Stmt *stmt, bool is_open)
{
    if (is_open)
        place_line(placer, stmt->place.end, stmt->parent->place.begin, "}");
}

// ---- Sites ----

void open_site(Placer *placer, const Site *site, bool is_enclosed)
{
    Unit *unit = placer->unit;
    const Stmt *stmt = site->stmt;
    const char *call =
        unit->verifies ? unit_format(unit, "bpar_verify_rewind(%s)", site->call) : site->call;
    if (!is_in_list(stmt))
        open_brace(placer, stmt);
    place_line(placer, stmt->lead, stmt->place.begin,
               unit_format(unit, is_enclosed ? "if (!bpar_settled(%s)) {" : "if (!(%s)) {", call));
}

void close_site(Placer *placer, const Stmt *stmt)
{
    if (placer->unit->verifies)
        place_line(placer, stmt->place.end, stmt->place.begin, "bpar_verify_compare();");
    place_line(placer, stmt->place.end, stmt->place.begin, "}");
    close_brace(placer, stmt, !is_in_list(stmt));
}

bool place_enclosed_site(Stmt *stmt, void *data)
{
    Placer *placer = data;
    const Site *site = g_hash_table_lookup(placer->program->sites, stmt);
    if (site) {
        open_site(placer, site, true);
        close_site(placer, stmt);
    }
    return !site;
}

// ---- Preludes ----

typedef struct {
    const Placer *placer;
    const Stmt *root;
    Circumstances found;
} Search;

static bool find_whole(Stmt *stmt, void *data)
{
    Search *search = data;
    const Placer *placer = search->placer;
    Wholeness wholeness = wholeness_of(placer->wholes, stmt);
    search->found.hides_lifetime |= wholeness == WHOLE_FOR_LIFETIME;
    search->found.is_whole |= wholeness != NOT_WHOLE && launches(placer, stmt);
    if (stmt == search->root)
        return true;
    search->found.is_whole |= g_hash_table_contains(placer->program->sites, stmt);
    FOR_EACH (Variable, variable, stmt->variables) // no bracket is put inside a piece
        search->found.hides_lifetime |=
            needs_bracket(placer->program, variable) && launches(placer, scope_of(stmt));
    return true;
}

Prelude prelude_for(Placer *placer, Stretch stretch)
{
    Search search = {
        placer, stretch.count == 1 ? stretch.stmts[0] : NULL, {.is_idle = placer->is_idle}};
    walk_expr(stretch.expr, &(Visitor){find_whole, NULL, &search});
    for (unsigned i = 0; i < stretch.count; i++)
        walk_stmt(stretch.stmts[i], &(Visitor){find_whole, NULL, &search});
    return prelude_of(placer->program, placer->function, stretch, search.found);
}

void place_calls(Placer *placer, const Prelude *prelude)
{
    FOR_EACH (Expr, call, prelude->aware_calls)
        if (known_callee(placer->program, call))
            known_callee(placer->program, call)->aware_calls += !placer->edits;
    FOR_EACH (Expr, call, prelude->interrupting) {
        place_text(placer, call->place.begin, "BPAR_THEN(");
        place_text(placer, call->place.end, unit_format(placer->unit, ", (%s))", prelude->again));
    }
}

bool place_prelude(Placer *placer, Spot spot, const Prelude *prelude)
{
    bool opens = spot.unbraced && prelude->actions->len;
    if (opens)
        open_brace(placer, spot.unbraced);
    FOR_EACH (char, action, prelude->actions)
        place_line(placer, spot.offset, spot.model,
                   spot.needs_declaration
                       ? unit_format(placer->unit, "BPAR_AS_DECLARATION(%u, %s);",
                                     ++placer->declarations, action)
                       : unit_format(placer->unit, "%s;", action));
    place_calls(placer, prelude);
    return opens;
}

void place_piece(Placer *placer, Spot spot, Stmt **stmts, unsigned count)
{
    Prelude prelude = prelude_for(placer, (Stretch){stmts, count, NULL});
    bool is_open = place_prelude(placer, spot, &prelude);
    for (unsigned i = 0; i < count; i++)
        if (!g_hash_table_contains(placer->program->sites, stmts[i]))
            walk_stmt(stmts[i], &(Visitor){place_enclosed_site, NULL, placer});
    close_brace(placer, stmts[count - 1], is_open);
}

// ---- Declarations ----

void place_bracket(Placer *placer, size_t offset, size_t model, const Variable *variable)
{
    const Program *program = placer->program;
    bool is_static = variable->storage == STORAGE_STATIC_LOCAL && !variable->is_thread_local &&
                     variable->type->kind == TYPE_ARRAY && may_be_pointed_at(program, variable) &&
                     !source_defines(placer->unit->source, variable->name);
    if (is_static || needs_bracket(program, variable))
        place_line(placer, offset, model,
                   unit_format(placer->unit, "BPAR_%sLOCAL(%s);", is_static ? "STATIC_" : "",
                               variable->name));
}

void place_brackets(Placer *placer, const Stmt *declaration)
{
    if (!launches(placer, scope_of(declaration)))
        return;
    FOR_EACH (Variable, variable, declaration->variables)
        place_bracket(placer, declaration->place.end, declaration->place.begin, variable);
}
