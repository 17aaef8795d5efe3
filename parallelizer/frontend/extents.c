// A place takes in whole uses of macros, which may expand to more than the statement. The text is
// the statement's alone if it keeps clear of everything before and after the statement.
#include "frontend/reader.h"
#include "ir/source.h"

typedef struct {
    size_t low, high;
} Room;

static void settle(const Source *source, Stmt *stmt, Room room);

static size_t after(size_t low, const Place *place)
{
    return place->in_main_file ? MAX(low, place->end) : low;
}

static size_t before(size_t high, const Place *place)
{
    return place->in_main_file ? MIN(high, place->begin) : high;
}

static void settle_children(const Source *source, Stmt *stmt, Room room)
{
    Stmt **children = (Stmt **)stmt->children->pdata;
    for (unsigned i = 0; i < stmt->children->len; i++) {
        bool is_last = i + 1 == stmt->children->len;
        size_t high = is_last ? room.high : before(room.high, &children[i + 1]->place);
        settle(source, children[i], (Room){room.low, high});
        room.low = after(room.low, &children[i]->place);
    }
}

static void settle_otherwise(const Source *source, Stmt *stmt, Room room)
{
    size_t begin = stmt->otherwise->place.begin;
    bool may_hold_else = source_token_at(source, begin)->is_macro &&
                         !source_token_is(source, source_token_before(source, begin), "else");
    settle(source, stmt->otherwise,
           (Room){may_hold_else ? begin + 1 : after(room.low, &stmt->body->place), room.high});
}

// Where the `else` or `while` that follows the body may be.
static size_t body_limit(const Source *source, const Stmt *stmt, size_t high)
{
    if (!stmt->otherwise && stmt->kind != STMT_DO)
        return high;
    g_assert(stmt->otherwise || stmt->expr);
    const Place *next = stmt->otherwise ? &stmt->otherwise->place : &stmt->expr->place;
    const Token *last = source_token_before(source, stmt->body->place.end);
    const Token *following = source_token_at(source, stmt->body->place.end);
    following += source_token_is(source, following, ";");
    bool is_clear = !last || !last->is_macro ||
                    source_token_is(source, following, stmt->otherwise ? "else" : "while");
    return is_clear ? before(high, next) : last->begin;
}

static void settle_parts(const Source *source, Stmt *stmt, Room room)
{
    if (stmt->start)
        room.low = after(room.low, &stmt->start->place);
    if (stmt->expr && stmt->kind != STMT_DO)
        room.low = after(room.low, &stmt->expr->place);
    if (stmt->step)
        room.low = after(room.low, &stmt->step->place);
    settle(source, stmt->body, (Room){room.low, body_limit(source, stmt, room.high)});
    if (stmt->otherwise)
        settle_otherwise(source, stmt, room);
}

// Returns false if the semicolon cannot be found.
static bool take_semicolon(const Source *source, Place *place, size_t high)
{
    const Token *last = source_token_before(source, place->end);
    const Token *next = source_token_at(source, place->end);
    if (!source_token_is(source, next, ";") || next->begin == high)
        return last && last->is_macro;
    place->end = next->end;
    return true;
}

// The statement whose end is also this one's, or NULL.
static const Stmt *tail_of(const Stmt *stmt)
{
    if (stmt->kind == STMT_OPAQUE && stmt->is_jump_target)
        return stmt->children->pdata[0];
    if (stmt->kind == STMT_DO)
        return NULL;
    return stmt->otherwise ? stmt->otherwise : stmt->body;
}

static bool settle_end(const Source *source, Stmt *stmt, size_t high)
{
    const Stmt *tail = tail_of(stmt);
    if (tail) {
        stmt->place.end = after(stmt->place.end, &tail->place);
        const Token *last = source_token_before(source, stmt->place.end);
        return tail->place.in_main_file && last &&
               (last->is_macro || source_token_is(source, last, ";") ||
                source_token_is(source, last, "}"));
    }
    return stmt->kind == STMT_BLOCK || stmt->kind == STMT_EMPTY || stmt->kind == STMT_DECLARE ||
           take_semicolon(source, &stmt->place, high);
}

// Macros that expand to nothing, or to a _Pragma, may lie between a statement and what precedes it.
static size_t skip_macros(const Source *source, const Stmt *stmt, size_t low)
{
    size_t lead = stmt->place.begin;
    const Token *token = source_token_before(source, lead);
    for (; token && token->is_macro && token->begin >= low;
         token = source_token_before(source, lead))
        lead = token->begin;
    const Stmt *parent = stmt->parent;
    if (!parent || parent->kind == STMT_BLOCK)
        return lead;
    bool is_clear = stmt == parent->otherwise
                        ? source_token_is(source, token, "else")
                        : !source_token_at(source, parent->place.begin)->is_macro;
    return is_clear ? lead : stmt->place.begin;
}

static bool binds_to_loop(const Directive *directive)
{
    static const char *const names[] = {"omp", "acc", "GCC", "clang", "unroll", "nounroll", NULL};
    return directive_word_is(directive, 0, "pragma") && directive->words->len > 1 &&
           g_strv_contains(names, directive->words->pdata[1]);
}

static size_t skip_pragmas(const Source *source, size_t lead)
{
    const Token *previous = source_token_before(source, lead);
    for (size_t i = source_directive_index(source, lead); previous && i > 0; i--) {
        const Directive *directive = source->directives->pdata[i - 1];
        if (directive->begin < previous->end ||
            (!directive->is_skipped && directive_word_is(directive, 0, "include")))
            break;
        if (!directive->is_skipped && binds_to_loop(directive))
            lead = directive->begin;
    }
    return lead;
}

static void settle(const Source *source, Stmt *stmt, Room room)
{
    if (!stmt->place.in_main_file)
        return;
    Room inner = {MAX(room.low, stmt->place.begin + 1), room.high};
    if (stmt->kind == STMT_BLOCK) {
        const Token *brace = source_token_before(source, stmt->place.end);
        settle_children(source, stmt, (Room){inner.low, brace ? brace->begin : 0});
    } else if (stmt->kind == STMT_OPAQUE && stmt->is_jump_target) {
        settle_children(source, stmt, inner);
    } else if (stmt->body) {
        settle_parts(source, stmt, inner);
    }
    stmt->is_editable = settle_end(source, stmt, room.high) && room.low <= stmt->place.begin &&
                        stmt->place.end <= room.high;
    stmt->lead = skip_pragmas(source, skip_macros(source, stmt, room.low));
}

void settle_extents(const Source *source, Stmt *body)
{
    settle(source, body, (Room){0, SIZE_MAX});
}
