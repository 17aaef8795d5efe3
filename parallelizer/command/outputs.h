// The files that one run of bpar writes. They are held back until all of them can be made.
#pragma once

#include "command/database.h"

#include <stdbool.h>

typedef struct {
    GHashTable *taken;  // the real paths of the inputs, and of the outputs so far
    char *common;       // the deepest folder that holds all the sources
    GPtrArray *pending; // the texts, and where they go
} Outputs;

// `sources` lists Compilation.
Outputs outputs_new(const GPtrArray *sources);
void outputs_clear(Outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)

// Keeps outputs from replacing one more input. The path may be NULL.
void outputs_protect(Outputs *outputs, const char *path);
// Where a source's translation goes within a folder that mirrors the project.
char *outputs_mirror(const Outputs *outputs, const char *folder, const Compilation *source);
// Takes the text. The path "-" is standard output.
bool outputs_add(Outputs *outputs, const char *path, bool makes_folder, GString *text,
                 GError **error);
bool outputs_write(const Outputs *outputs, GError **error);
