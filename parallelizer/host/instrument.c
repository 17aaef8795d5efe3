// Descends through the control statements of a function down to its pieces, each of which gets one
// prelude.
#include "host/instrument.h"

#include "host/bare.h"
#include "host/pieces.h"
#include "host/wholes.h"
#include "ir/source.h"

static void place_stmt(Placer *placer, Stmt *stmt);
static bool can_descend(Placer *placer, Stmt *stmt);

// ---- Control statements ----

// Where the statements of a block begin, or 0 if that is inside a macro.
static size_t start_of_list(const Placer *placer, const Stmt *block)
{
    const Source *source = placer->unit->source;
    const Stmt *first = block->children->len ? block->children->pdata[0] : NULL;
    if (first && first->is_editable)
        return first->lead;
    const Token *brace = source_token_at(source, block->place.begin);
    return source_token_is(source, brace, "{") ? brace->end : 0;
}

// Neighbouring statements that are not editable form one piece.
static unsigned end_of_piece(const Stmt *block, unsigned first)
{
    Stmt **children = (Stmt **)block->children->pdata;
    unsigned end = first + 1;
    while (end < block->children->len && !children[first]->is_editable &&
           !children[end]->is_editable)
        end++;
    return end;
}

static void place_list(Placer *placer, Stmt *block)
{
    Stmt **children = (Stmt **)block->children->pdata;
    Spot spot = {.offset = start_of_list(placer, block), .model = block->place.begin};
    for (unsigned first = 0, end = 0; first < block->children->len; first = end) {
        end = end_of_piece(block, first);
        for (unsigned i = first; i < end; i++)
            placer->is_idle &= !launches(placer, children[i]) &&
                               !g_hash_table_contains(placer->program->sites, children[i]);
        spot.needs_declaration = children[first]->kind == STMT_DECLARE && placer->unit->is_c89;
        if (children[first]->is_editable)
            place_stmt(placer, children[first]);
        else
            place_piece(placer, spot, children + first, end - first);
        spot.offset = children[first]->place.end;
        spot.model = children[first]->place.begin;
    }
}

static bool place_head(Placer *placer, Stmt *stmt, Stretch head)
{
    Prelude prelude = prelude_for(placer, head);
    return place_prelude(placer, spot_before(placer, stmt), &prelude);
}

static void place_selection(Placer *placer, Stmt *stmt)
{
    bool is_open = place_head(placer, stmt, (Stretch){.expr = stmt->expr});
    place_stmt(placer, stmt->body);
    if (stmt->otherwise)
        place_stmt(placer, stmt->otherwise);
    close_brace(placer, stmt, is_open);
}

// The token that opens a loop's condition or step, or NULL if a macro hides it.
static const Token *opener_of(const Placer *placer, const Stmt *loop, const Expr *expr)
{
    const Source *source = placer->unit->source;
    const Token *token = source_token_before(source, expr->place.begin);
    if (!expr->place.in_main_file || source_token_at(source, loop->place.begin)->is_macro)
        return NULL;
    // The trees have no parentheses, and the expression may begin with some.
    while (source_token_is(source, token, "(") && !source_token_is(source, token - 1, "while"))
        token--;
    bool opens = source_token_is(source, token, loop->kind == STMT_FOR ? ";" : "(");
    return opens && token->begin > loop->place.begin ? token : NULL;
}

static bool can_place_repeated(Placer *placer, const Stmt *loop, Expr *expr)
{
    return !expr || opener_of(placer, loop, expr) ||
           prelude_for(placer, (Stretch){.expr = expr}).actions->len == 0;
}

static void place_repeated(Placer *placer, const Stmt *loop, Expr *expr)
{
    Prelude prelude = prelude_for(placer, (Stretch){.expr = expr});
    if (prelude.actions->len)
        place_text(placer, opener_of(placer, loop, expr)[1].begin,
                   unit_format(placer->unit, "%s, ", join_actions(placer->unit, prelude.actions)));
    place_calls(placer, &prelude);
}

// The first statement of a loop's body if another may be put before that, or else the body.
static const Stmt *top_of(Placer *placer, Stmt *body)
{
    const Source *source = placer->unit->source;
    const Stmt *first =
        body->kind == STMT_BLOCK && body->children->len ? body->children->pdata[0] : NULL;
    bool fits = first && first->is_editable && first->kind != STMT_DECLARE &&
                can_descend(placer, body) &&
                source_token_is(source, source_token_at(source, body->place.begin), "{");
    return fits ? first : body;
}

// Returns whether it opened a brace.
static bool place_bare_copy(Placer *placer, Stmt *loop)
{
    const Stmt *top = top_of(placer, loop->body);
    const char *text =
        placer->edits ? bare_loop(placer->program, placer->function, loop, top->place.begin) : NULL;
    if (text && top == loop->body)
        open_brace(placer, top);
    if (text)
        place_line(placer, top->lead, top->place.begin, text);
    return text && top == loop->body;
}

static void place_loop(Placer *placer, Stmt *loop)
{
    bool is_open = place_head(placer, loop, (Stretch){&loop->start, loop->start != NULL, NULL});
    place_repeated(placer, loop, loop->expr);
    place_repeated(placer, loop, loop->step);
    bool is_wrapped = place_bare_copy(placer, loop);
    place_stmt(placer, loop->body);
    close_brace(placer, loop->body, is_wrapped);
    close_brace(placer, loop, is_open);
}

static bool can_descend(Placer *placer, Stmt *stmt)
{
    if (g_hash_table_contains(placer->wholes, stmt))
        return false;
    if (stmt->is_jump_target)
        return labelled(stmt)->is_editable;
    if (stmt->kind == STMT_BLOCK)
        return start_of_list(placer, stmt) > 0;
    if (!stmt->body || !stmt->body->is_editable)
        return false;
    if (!is_loop(stmt))
        return !stmt->otherwise || stmt->otherwise->is_editable;
    return launches(placer, stmt) && can_place_repeated(placer, stmt, stmt->expr) &&
           can_place_repeated(placer, stmt, stmt->step);
}

static void place_serial(Placer *placer, Stmt *stmt)
{
    placer->is_idle &= !stmt->is_jump_target;
    if (!can_descend(placer, stmt))
        place_piece(placer, spot_before(placer, stmt), &stmt, 1);
    else if (stmt->is_jump_target)
        place_stmt(placer, labelled(stmt));
    else if (stmt->kind == STMT_BLOCK)
        place_list(placer, stmt);
    else if (is_loop(stmt))
        place_loop(placer, stmt);
    else
        place_selection(placer, stmt);
}

// The statement is editable.
static void place_stmt(Placer *placer, Stmt *stmt)
{
    const Site *site = g_hash_table_lookup(placer->program->sites, stmt);
    if (site)
        open_site(placer, site, false);
    place_serial(placer, stmt);
    if (site)
        close_site(placer, stmt);
    else if (stmt->kind == STMT_DECLARE)
        place_brackets(placer, stmt);
}

// ---- Functions ----

static const char *return_action(const Placer *placer)
{
    if (placer->function == watchful_main(placer->program))
        return "bpar_return_from_main";
    return placer->function->changes_caller ? "bpar_return" : "bpar_return_from_leaf";
}

static void place_body(Placer *placer)
{
    Function *function = placer->function->function;
    const Stmt *first = function->body->children->pdata[0];
    Spot entry = {entry_of(placer->unit, function), first->place.begin, NULL, placer->unit->is_c89};
    placer->is_idle = placer->function == watchful_main(placer->program);
    if (needs_frame(placer->program, placer->function))
        place_line(placer, entry.offset, entry.model,
                   unit_format(placer->unit, "BPAR_ON_RETURN(%s);", return_action(placer)));
    const GPtrArray *parameters = placer->function->is_active ? function->parameters : NULL;
    FOR_EACH (Variable, parameter, parameters)
        place_bracket(placer, entry.offset, entry.model, parameter);
    if (placer->function->acquires_on_entry ||
        g_hash_table_contains(placer->wholes, function->body))
        place_piece(placer, entry, &function->body, 1);
    else
        place_list(placer, function->body);
}

static void place_function(Program *program, Facts *facts, Edits *edits)
{
    Placer placer = {.program = program, .unit = program->unit, .edits = edits, .function = facts};
    if (facts->is_opaque) {
        walk_stmt(facts->function->body, &(Visitor){place_enclosed_site, NULL, &placer});
    } else if (facts->is_active || facts->acquires_itself || facts->acquires_on_entry) {
        g_autoptr(GHashTable) wholes = find_wholes(program, facts->function);
        placer.wholes = wholes;
        place_body(&placer);
    }
}

static void place_functions(Program *program, Edits *edits)
{
    FOR_EACH (Function, function, program->unit->functions)
        if (facts_of(program, function))
            place_function(program, facts_of(program, function), edits);
}

void instrument(Program *program, Edits *edits)
{
    place_functions(program, NULL);
    place_functions(program, edits);
    add_bare_functions(program, edits);
}
