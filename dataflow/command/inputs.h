// The files that a run starts from. All are read and checked before it starts.
#pragma once

#include "command/options.h"
#include "machine/machine.h"

typedef struct {
    Sorter *tokens;
    GPtrArray *data;  // a table for each that the program declares
    bool is_streamed; // false for the tick model, which is loaded with all tokens at once
} Inputs;

// For g_free.
char *buran_read_program(const char *path, GError **error);

bool buran_inputs_read(Inputs *inputs, BuranProgram *program, const Options *options,
                       GError **error);
// Feeds the files' tokens that have no priority, the host sections', and then the files' others.
void buran_inputs_feed(const Inputs *inputs, BuranMachine *machine);
void buran_inputs_clear(Inputs *inputs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, buran_inputs_clear)
