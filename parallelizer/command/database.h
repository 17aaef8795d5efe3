// compile_commands.json: how a project compiles each of its files.
#pragma once

#include <glib.h>

typedef struct {
    char *folder; // where the compiler runs; NULL for here
    char *input;  // as the compiler is given it
    char *path;   // the same file, absolute and without symbolic links
    GStrv flags;  // see arguments_for_reading
} Compilation;

Compilation *compilation_new(const char *folder, const char *input, GStrv flags);
void compilation_free(void *data);

// Compilation: one for each of `files` (char), or for each C file if there are none, in a list that
// frees them. A file's first entry counts. `path` is the database or its folder.
GPtrArray *database_read(const char *path, const GPtrArray *files, GError **error);
