// Cuts DFL into lexemes. ("Token" is kept for what the machine passes around.)
#pragma once

#include "base/lines.h"
#include "language/operations.h"

#include <setjmp.h>

enum { DFL_LONGEST_NAME = 127 };

// Other words with a meaning, such as `node` and `host`, are free for use as names.
typedef enum {
    LEX_END_OF_FILE,
    LEX_NAME,
    LEX_INTEGER,
    LEX_REAL,
    // Reserved words.
    LEX_AND,
    LEX_BEGIN,
    LEX_DIV,
    LEX_DO,
    LEX_DOWNTO,
    LEX_ELSE,
    LEX_END,
    LEX_ENDMOD,
    LEX_FOR,
    LEX_IF,
    LEX_MOD,
    LEX_NOT,
    LEX_OR,
    LEX_REPEAT,
    LEX_SEND,
    LEX_SHL,
    LEX_SHR,
    LEX_THEN,
    LEX_TO,
    LEX_UNTIL,
    LEX_VAR,
    LEX_WHILE,
    LEX_XOR,
    // Signs, each before those that it starts with.
    LEX_COMMA,
    LEX_SEMICOLON,
    LEX_OPEN_BRACE,
    LEX_CLOSE_BRACE,
    LEX_OPEN_BRACKET,
    LEX_CLOSE_BRACKET,
    LEX_RANGE,
    LEX_DOT,
    LEX_OPEN_COUNT,
    LEX_CLOSE_COUNT,
    LEX_AT_MOST,
    LEX_AT_LEAST,
    LEX_UNEQUAL,
    LEX_LESS,
    LEX_GREATER,
    LEX_EQUAL,
    LEX_MINUS,
    LEX_PLUS,
    LEX_TIMES,
    LEX_SLASH,
    LEX_OPEN,
    LEX_CLOSE,
    LEX_BECOMES,
    LEX_COLON,
    LEX_KINDS
} LexemeKind;

typedef struct {
    LexemeKind kind;
    Place place;
    Constant value;
    char name[DFL_LONGEST_NAME + 1];
} Lexeme;

// An error sets `error` and jumps to `escape`, which the owner sets before the first advance.
typedef struct {
    Lines lines;
    const char *cursor;
    Lexeme current, next;
    bool peeked;
    GError *error;
    jmp_buf escape;
} Lexer;

void dfl_advance(Lexer *lexer);
// The kind of the lexeme after the current one.
LexemeKind dfl_peek(Lexer *lexer);
const char *dfl_spelling(LexemeKind kind);

G_NORETURN void dfl_fail(Lexer *lexer, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Fails with "expected WHAT, found" the current lexeme.
G_NORETURN void dfl_expected(Lexer *lexer, const char *what);

bool dfl_at_word(const Lexer *lexer, const char *word);
// These step over the current lexeme if it is the one wanted.
bool dfl_accept(Lexer *lexer, LexemeKind kind);
bool dfl_accept_word(Lexer *lexer, const char *word);
void dfl_expect(Lexer *lexer, LexemeKind kind);
