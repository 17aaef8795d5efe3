// The main file as the preprocessor saw it, for passes that edit its text.
#pragma once

#include "ir/ir.h"

// A token of code. Comments, directives and skipped text have none.
typedef struct {
    size_t begin, end;
    bool is_macro; // it stands for a whole use of a macro, arguments included
} Token;

// A directive, from its # to the end of its last token.
typedef struct {
    size_t begin, end;
    GPtrArray *words;   // char: its tokens after the #
    bool is_skipped;    // it is in, or it delimits, text that a conditional left out
    unsigned line;      // __LINE__ on the line after it
    const char *header; // the name that it includes, if that is in quotes
} Directive;

struct Source {
    const char *text;
    Token *tokens; // in order, and then an empty one at the end of the file
    size_t token_count;
    GPtrArray *directives; // Directive, in order
    GPtrArray *macros;     // char, sorted: those that flags or the user's files ever define
    bool uses_counter;     // the file or one of those macros names __COUNTER__
    // What the conditionals in the user's files rest on.
    GPtrArray *unset;       // char: names that no flag defined
    GPtrArray *assumptions; // char: true conditions on the compiler, to be tested in this order
    bool has_openmp;        // an OpenMP pragma is among them
};

// The first token that ends after the offset.
const Token *source_token_at(const Source *source, size_t offset);
// The last token that ends at or before the offset, or NULL.
const Token *source_token_before(const Source *source, size_t offset);
// Whether the token, which may be NULL, is written so.
bool source_token_is(const Source *source, const Token *token, const char *text);
// The index of the first directive that begins at or after the offset.
size_t source_directive_index(const Source *source, size_t offset);
// Whether the directive's word at that index is written so.
bool directive_word_is(const Directive *directive, size_t index, const char *text);
bool source_defines(const Source *source, const char *name);
// The offset of the line after the one that holds the offset, or of the end of the text.
size_t next_line_start(const char *text, size_t length, size_t offset);
