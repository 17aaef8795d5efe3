// The whole pipeline for one file.
#pragma once

#include "parallelize.h"

typedef struct {
    const char *input;
    const char *output;       // or NULL
    const char *input_folder; // see HostOptions
    const char *const *flags;
    bool verifies; // see Unit
} Translation;

// Writes the output whole or not at all.
bool translate(const Translation *translation, GError **error);
// Its steps before and after parallelize(), for a caller that wants more than the output.
Unit *translation_read(const Translation *translation, GError **error);
GString *translation_text(const Translation *translation, Unit *unit,
                          const Parallelization *parallelization);

// Fails if the two paths lead to one file.
bool check_distinct(const char *input, const char *output, GError **error);
// Whether the file can be read and was written by bpar.
bool is_translated(const char *path);
