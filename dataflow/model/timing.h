// The tick model's constants. default.timing says what each means.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double match, add, store, packet;
    double execute, operation, output;
    double hop, crossing, link, module_cores;
} Timing;

// The defaults, but for those that the file sets. `path` may be NULL.
bool buran_read_timing(const char *path, Timing *timing, GError **error);
