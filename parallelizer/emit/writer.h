// Indented lines of C.
#pragma once

#include "ir/ir.h"

typedef struct {
    Unit *unit;
    GString *text;
    int depth;
} Writer;

void write_line(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The line and an opening brace, after which lines are indented until write_close.
void write_open(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The closing brace, and what follows it on its line.
void write_close(Writer *writer, const char *suffix);
// Opens "for (type name = first; name < end; name += stride)", after any pragma.
void write_for(Writer *writer, const char *pragma, const char *type, const char *name,
               const char *first, const char *end, const char *stride);
void write_end_for(Writer *writer);
// "opening item, item, ... closing", over as many lines as it takes.
void write_list(Writer *writer, const char *opening, const GPtrArray *items, const char *closing);
// A comment, whatever the text holds.
void write_comment(Writer *writer, const char *text);

// The texts (char), separated.
const char *join(Unit *unit, const GPtrArray *texts, const char *separator);
void add_text(GPtrArray *texts, const char *text);
