// A text file, read a line at a time, so that its length costs no memory.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    const char *name;
    FILE *stream;
    long number;
    const char *begin, *end; // the current line, without a byte order mark; *end is 0
    char *buffer;
    size_t capacity;
} Lines;

// "-" is standard input. Neither copies its strings.
bool buran_lines_open(Lines *lines, const char *path, GError **error);
void buran_lines_of_text(Lines *lines, const char *name, const char *text, size_t bytes);
void buran_lines_close(Lines *lines);

// False at the end of the file, or with an error.
bool buran_lines_next(Lines *lines, GError **error);

static inline Place buran_lines_place(const Lines *lines, const char *at)
{
    return (Place){lines->name, MAX(lines->number, 1), at - lines->begin + 1};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, buran_lines_close)
