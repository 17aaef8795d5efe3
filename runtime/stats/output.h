// A file that an environment variable names. It appears whole or not at all, and failure is fatal.
#pragma once

#include <stdio.h>

typedef struct {
    const char *variable;
    char *path; // absolute; NULL if the variable names none
    char *draft;
    FILE *file;
} bpar_output;

// A folder that cannot be written is fatal now, and not only after the program has run.
bpar_output bpar_output_named_by(const char *variable);
void bpar_output_open(bpar_output *self);
// Also frees the path.
void bpar_output_close(bpar_output *self);
