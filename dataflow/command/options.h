// The command line of `buran`.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { ACTION_RUN, ACTION_SIMULATE, ACTION_TIMING, ACTION_VERSION } Action;

typedef struct {
    Action action;
    const char *program;
    char *output, *timing;
    char **tokens, **settings, **data;
    gint64 window;
    GArray *cores; // of int: one simulation for each
    gboolean json;
} Options;

// Prints the help and exits, if it is asked for.
bool buran_parse_options(Options *options, int argc, char **argv, GError **error);
void buran_options_clear(Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, buran_options_clear)
