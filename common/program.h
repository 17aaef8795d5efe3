// A program of several commands, alone or under mpirun.
#pragma once

#include "common/error.h"

// Runs on every rank, with the words from the command's name on. Only rank 0's error is printed.
typedef bool Command(char **words, GError **error);

typedef struct {
    const char *name, *summary;
    Command *run;
} CommandEntry;

// All of main. The entries end with an empty one.
int program_run(const char *name, const CommandEntry *entries, char **words);

typedef struct {
    const char *operands, *summary;
    const GOptionEntry *options;
    const GOptionEntry *more_options; // or NULL
} Usage;

// Leaves the operands in `*operands`, for g_strfreev. After --help, which rank 0 prints, it is
// false with no error.
bool command_parse(char **words, const Usage *usage, char ***operands, GError **error);

// Finds `word` among the NULL-terminated choices of an option. A NULL word is the first choice.
bool command_choose(const char *option, const char *word, const char *const *choices, int *choice,
                    GError **error);
