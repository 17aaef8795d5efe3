#include "language/lexer.h"

#include <math.h>
#include <string.h>

// clang-format off
static const char *const spellings[LEX_KINDS] = {
    [LEX_AND] = "and", "begin", "div", "do", "downto", "else", "end", "endmod", "for", "if", "mod",
    "not", "or", "repeat", "send", "shl", "shr", "then", "to", "until", "var", "while", "xor",
    [LEX_COMMA] = ",", ";", "{", "}", "[", "]", "..", ".", "<<", ">>", "<=", ">=", "<>", "<", ">",
    "=", "-", "+", "*", "/", "(", ")", ":=", ":",
};
// clang-format on

const char *dfl_spelling(LexemeKind kind)
{
    return spellings[kind];
}

void dfl_fail(Lexer *lexer, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    buran_fail_at(&lexer->error, place, "%s", cause);
    g_free(cause);
    longjmp(lexer->escape, 1);
}

static Place here(const Lexer *lexer)
{
    return buran_lines_place(&lexer->lines, lexer->cursor);
}

static bool next_line(Lexer *lexer)
{
    bool found = buran_lines_next(&lexer->lines, &lexer->error);
    if (lexer->error)
        longjmp(lexer->escape, 1);
    lexer->cursor = found ? lexer->lines.begin : lexer->lines.end;
    return found;
}

static void skip_comment(Lexer *lexer)
{
    Place start = here(lexer);
    const char *close = strstr(lexer->cursor + 2, "*)");
    for (; !close; close = strstr(lexer->cursor, "*)"))
        if (!next_line(lexer))
            dfl_fail(lexer, start, "this comment is never closed");
    lexer->cursor = close + 2;
}

// False at the end of the file.
static bool skip_blanks(Lexer *lexer)
{
    for (;;) {
        const char *at = lexer->cursor;
        if (!at || !*at) {
            if (!next_line(lexer))
                return false;
        } else if (g_ascii_isspace(*at))
            lexer->cursor++;
        else if (at[0] == '/' && at[1] == '/')
            lexer->cursor += strcspn(at, "\r\n");
        else if (at[0] == '(' && at[1] == '*')
            skip_comment(lexer);
        else
            return true;
    }
}

static bool is_in_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static LexemeKind scan_word(Lexer *lexer, Lexeme *lexeme)
{
    int length = 0;
    for (; is_in_word(*lexer->cursor); lexer->cursor++) {
        if (length == DFL_LONGEST_NAME)
            dfl_fail(lexer, lexeme->place, "a name has at most %d letters", DFL_LONGEST_NAME);
        lexeme->name[length++] = *lexer->cursor;
    }
    lexeme->name[length] = 0;
    char initial = g_ascii_tolower(lexeme->name[0]);
    for (LexemeKind kind = LEX_AND; kind <= LEX_XOR; kind++)
        if (spellings[kind][0] == initial && g_ascii_strcasecmp(spellings[kind], lexeme->name) == 0)
            return kind;
    return LEX_NAME;
}

static bool is_point(const char *at)
{
    return at[0] == '.' && at[1] != '.';
}

static LexemeKind scan_number(Lexer *lexer, Lexeme *lexeme)
{
    const char *start = lexer->cursor;
    int64_t *whole = &lexeme->value.integer;
    bool overflows = false;
    for (*whole = 0; g_ascii_isdigit(*lexer->cursor); lexer->cursor++)
        overflows |= __builtin_mul_overflow(*whole, 10, whole) ||
                     __builtin_add_overflow(*whole, *lexer->cursor - '0', whole);
    bool is_real = is_point(lexer->cursor) || g_ascii_tolower(*lexer->cursor) == 'e';
    if (is_real) {
        lexeme->value.real = g_ascii_strtod(start, (char **)&lexer->cursor);
        overflows = isinf(lexeme->value.real);
    }
    if (is_in_word(*lexer->cursor) || is_point(lexer->cursor))
        dfl_fail(lexer, lexeme->place, "this number is malformed");
    if (overflows)
        dfl_fail(lexer, lexeme->place, "this number is too large for %s",
                 is_real ? "a real" : "a 64-bit integer");
    return is_real ? LEX_REAL : LEX_INTEGER;
}

static LexemeKind scan_sign(Lexer *lexer)
{
    const char *at = lexer->cursor;
    for (LexemeKind kind = LEX_COMMA; kind < LEX_KINDS; kind++) {
        const char *sign = spellings[kind];
        if (sign[0] == at[0] && (!sign[1] || sign[1] == at[1])) {
            lexer->cursor += sign[1] ? 2 : 1;
            return kind;
        }
    }
    if (g_ascii_isprint(*at))
        dfl_fail(lexer, here(lexer), "unexpected character '%c'", *at);
    dfl_fail(lexer, here(lexer), "unexpected byte 0x%02X: only comments may go beyond ASCII",
             (guchar)*at);
}

static void scan(Lexer *lexer, Lexeme *lexeme)
{
    bool more = skip_blanks(lexer);
    const char *at = lexer->cursor;
    lexeme->place = here(lexer);
    if (!more)
        lexeme->kind = LEX_END_OF_FILE;
    else if (g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1])))
        lexeme->kind = scan_number(lexer, lexeme);
    else if (is_in_word(*at))
        lexeme->kind = scan_word(lexer, lexeme);
    else
        lexeme->kind = scan_sign(lexer);
}

void dfl_advance(Lexer *lexer)
{
    if (lexer->peeked)
        lexer->current = lexer->next;
    else
        scan(lexer, &lexer->current);
    lexer->peeked = false;
}

LexemeKind dfl_peek(Lexer *lexer)
{
    if (!lexer->peeked)
        scan(lexer, &lexer->next);
    lexer->peeked = true;
    return lexer->next.kind;
}

void dfl_expected(Lexer *lexer, const char *what)
{
    const Lexeme *found = &lexer->current;
    if (found->kind == LEX_END_OF_FILE)
        dfl_fail(lexer, found->place, "expected %s, found the end of the file", what);
    if (found->kind == LEX_INTEGER || found->kind == LEX_REAL)
        dfl_fail(lexer, found->place, "expected %s, found a number", what);
    dfl_fail(lexer, found->place, "expected %s, found '%s'", what,
             found->kind == LEX_NAME ? found->name : spellings[found->kind]);
}

bool dfl_at_word(const Lexer *lexer, const char *word)
{
    return lexer->current.kind == LEX_NAME && g_ascii_strcasecmp(lexer->current.name, word) == 0;
}

bool dfl_accept(Lexer *lexer, LexemeKind kind)
{
    if (lexer->current.kind != kind)
        return false;
    dfl_advance(lexer);
    return true;
}

bool dfl_accept_word(Lexer *lexer, const char *word)
{
    return dfl_at_word(lexer, word) && dfl_accept(lexer, LEX_NAME);
}

void dfl_expect(Lexer *lexer, LexemeKind kind)
{
    if (dfl_accept(lexer, kind))
        return;
    char quoted[16];
    g_snprintf(quoted, sizeof quoted, "'%s'", spellings[kind]);
    dfl_expected(lexer, quoted);
}
