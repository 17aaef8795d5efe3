// The command line of bpar.
#pragma once

#include "command/arguments.h"

typedef enum { EXPLAIN_NOTHING, EXPLAIN_TEXT, EXPLAIN_JSON } Explain;

// The strings are those of the arguments.
typedef struct {
    GPtrArray *inputs;                              // char
    GStrv flags;                                    // see arguments_for_reading
    const char *output, *database, *report, *stats; // or NULL
    Explain explain;
    int ranks;         // or 0
    GHashTable *sizes; // a variable's name -> its value, a gint64
} Options;

extern const char BPAR_HELP[];

// Fills in zeroed options, which must be cleared even if it fails.
bool options_read(Options *options, const GArray *arguments, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)
