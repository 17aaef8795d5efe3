// Values in JSON text, whatever locale the program has set.
#pragma once

#include <stdio.h>

// Bytes that are not UTF-8 become U+FFFD.
void bpar_json_string(FILE *file, const char *text, long bytes);
// Both take nanoseconds, which are not negative.
void bpar_json_seconds(FILE *file, long nanoseconds);
void bpar_json_microseconds(FILE *file, long nanoseconds);

// Text that grows in memory. It must not move while it is open.
typedef struct {
    FILE *file;
    char *text;
    size_t bytes;
} bpar_text;

void bpar_text_open(bpar_text *self);
// The caller frees `text`.
void bpar_text_close(bpar_text *self);
