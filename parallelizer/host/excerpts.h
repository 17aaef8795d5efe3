// Second copies of stretches of the user's text.
#pragma once

#include "ir/source.h"

typedef struct {
    size_t begin, end;
} Excerpt;

// Whether the preprocessor makes the same of the text when it meets it twice, and is left the same.
bool can_repeat(const Source *source, Excerpt excerpt);
// The condition and step of a loop, each of which may be empty. Returns false if macros hide them,
// or might mean something else once they share a line.
bool find_header(const Source *source, const Stmt *loop, Excerpt *condition, Excerpt *step);
// The name in a function's definition, or NULL if a macro supplies it.
const Token *find_name(const Source *source, const Function *function);
