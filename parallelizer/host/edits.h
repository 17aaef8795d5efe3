// Changes to the main file's text that keep every one of its lines at its own number.
#pragma once

#include "ir/ir.h"

// Edits at one offset take effect in the order in which they were made.
typedef struct {
    Unit *unit;
    GPtrArray *list;
} Edits;

Edits edits_new(Unit *unit);
// The texts must outlive the edits.
void edits_replace(Edits *edits, size_t begin, size_t end, const char *text);
// Adds a line, indented as the line that holds `model`. Code may instead join the line that it
// would split; a directive never does.
void edits_add_line(Edits *edits, size_t offset, size_t model, const char *text);
// Appends the edited file, without its byte order mark and with a last line end.
void edits_write(Edits *edits, GString *output);

// A part of the file, with the replacements within it.
const char *edits_excerpt(Edits *edits, size_t begin, size_t end);
// A line that gives the next one the number of that which holds the offset.
const char *edits_mark(const Edits *edits, size_t offset);
// The blanks that begin the line that holds the offset.
const char *edits_indent(const Edits *edits, size_t offset);

// The line end that the file uses.
const char *line_end_of(const Unit *unit);
// Appends the text with that line end in place of each of its own.
void append_lines(GString *output, const Unit *unit, const char *text);
size_t byte_order_mark_length(const Unit *unit);
