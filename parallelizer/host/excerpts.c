#include "host/excerpts.h"

#include <string.h>

static bool is_hint(const Directive *directive)
{
    static const char *const hints[] = {"omp",  "acc",  "ivdep",   "unroll",
                                        "loop", "scop", "endscop", NULL};
    unsigned word =
        1 + (directive_word_is(directive, 1, "GCC") || directive_word_is(directive, 1, "clang"));
    return directive_word_is(directive, 0, "pragma") && word < directive->words->len &&
           g_strv_contains(hints, directive->words->pdata[word]);
}

// Added text takes the file's usual line ends, and ends at a null character.
static bool has_odd_bytes(const Source *source, Excerpt excerpt)
{
    for (const char *at = source->text + excerpt.begin; at < source->text + excerpt.end; at++)
        if (!*at || (*at == '\r' && at[1] != '\n'))
            return true;
    return false;
}

bool can_repeat(const Source *source, Excerpt excerpt)
{
    int depth = 0;
    for (size_t i = source_directive_index(source, excerpt.begin);
         i < source_directive_index(source, excerpt.end); i++) {
        const Directive *directive = source->directives->pdata[i];
        const char *keyword = directive->words->len ? directive->words->pdata[0] : "";
        bool opens = g_str_has_prefix(keyword, "if"), closes = g_str_equal(keyword, "endif");
        if (closes || g_str_has_prefix(keyword, "el")
                ? !depth
                : !opens && !directive->is_skipped && !is_hint(directive))
            return false;
        depth += opens - closes;
    }
    return !depth && !source->uses_counter && !has_odd_bytes(source, excerpt);
}

static int nesting_of(const Source *source, const Token *token)
{
    const char *text = source->text + token->begin;
    return token->end - token->begin != 1
               ? 0
               : (strchr("({", *text) != NULL) - (strchr(")}", *text) != NULL);
}

// From the token after `before`, up to the next semicolon or closing parenthesis.
static const Token *take_part(const Source *source, const Token *before, size_t limit,
                              Excerpt *part)
{
    const Token *token = before + 1;
    for (int depth = 0; token->end < limit; token++) {
        depth += nesting_of(source, token);
        if (depth < 0 || (!depth && source_token_is(source, token, ";")))
            break;
    }
    *part = (Excerpt){before[1].begin, MAX(token[-1].end, before[1].begin)};
    return token;
}

static bool has_macro(const Source *source, Excerpt excerpt)
{
    for (const Token *token = source_token_at(source, excerpt.begin); token->begin < excerpt.end;
         token++)
        if (token->is_macro)
            return true;
    return false;
}

bool find_header(const Source *source, const Stmt *loop, Excerpt *condition, Excerpt *step)
{
    const Token *keyword =
        source_token_at(source, loop->kind == STMT_DO ? loop->body->place.end : loop->place.begin);
    size_t limit = loop->kind == STMT_DO ? loop->place.end : loop->body->place.begin;
    bool is_for = loop->kind == STMT_FOR;
    if (keyword->is_macro || !source_token_is(source, keyword, is_for ? "for" : "while") ||
        !source_token_is(source, keyword + 1, "("))
        return false;
    const Token *last = is_for ? take_part(source, keyword + 1, limit, step) : keyword + 1;
    bool is_plain = !is_for || source_token_is(source, last, ";");
    last = is_plain ? take_part(source, last, limit, condition) : last;
    *step = (Excerpt){last->begin, last->begin};
    if (is_for && (is_plain = is_plain && source_token_is(source, last, ";")))
        last = take_part(source, last, limit, step);
    if (!is_plain || !source_token_is(source, last, ")"))
        return false;
    Excerpt both = {condition->begin, last->end};
    bool spans_lines = next_line_start(source->text, both.end, both.begin) < both.end;
    return (loop->expr != NULL) == (condition->end > condition->begin) &&
           (loop->step != NULL) == (step->end > step->begin) &&
           source_directive_index(source, keyword->begin) ==
               source_directive_index(source, both.end) &&
           !(spans_lines && has_macro(source, both));
}

const Token *find_name(const Source *source, const Function *function)
{
    const Token *token = source_token_at(source, function->place.begin);
    for (; function->place.in_main_file && token->end < function->body->place.begin; token++)
        if (!token->is_macro && source_token_is(source, token, function->name) &&
            source_token_is(source, token + 1, "("))
            return token;
    return NULL;
}
