// A table that is read a piece at a time, so that it may be endless.
#pragma once

#include "common/table.h"

#include <signal.h>

typedef struct {
    Table table; // over the whole lines that have arrived and not been taken
    int descriptor;
    GString *buffer;
    bool is_stream, has_ended;
    const volatile sig_atomic_t *stop; // once it is set, the input has ended; may be NULL
} Lines;

// The path "-" is standard input. Call lines_close even if it fails.
bool lines_open(Lines *lines, const char *path, const volatile sig_atomic_t *stop, GError **error);
void lines_close(Lines *lines);

// Reads until `count` lines with content are ahead, or the input ends. Spans into the table do not
// outlive this or lines_next.
bool lines_look_ahead(Lines *lines, long count, GError **error);
// Moves the table to the next line. False with no error at the end.
bool lines_next(Lines *lines, GError **error);
// Whether a line, or the end, is there within so many milliseconds.
bool lines_wait(Lines *lines, int milliseconds);
