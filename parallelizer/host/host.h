// Writes the translated file: the user's own text, which rank 0 runs, with launches and acquires.
#pragma once

#include "parallelize.h"

// The first line of every output.
#define HOST_BANNER                                                                                \
    "/* Translated by bpar. Build with: mpicc FILE $(pkg-config --cflags --libs bpar) */"

typedef struct {
    const char *const *flags; // those that the unit was read with, each one word
    // What leads from the output's folder to the input's, with its last slash; or "".
    const char *input_folder;
    const char *output; // its name, for diagnostics in the generated part
} HostOptions;

GString *host_write(Unit *unit, const Parallelization *parallelization, const HostOptions *options);
