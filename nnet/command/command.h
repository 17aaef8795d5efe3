// What the commands of bpar-nnet share.
#pragma once

#include "common/error.h"
#include "readers/read.h"

// Runs on every rank, with the words from the command's name on. Only rank 0's error is printed.
typedef bool Command(char **words, GError **error);

Command map_command, infer_command;

typedef struct {
    const char *operands, *summary;
    const GOptionEntry *options;
} Usage;

// Leaves the operands in `*operands`, for g_strfreev. After --help, which rank 0 prints, it is
// false with no error.
bool command_parse(char **words, const Usage *usage, char ***operands, GError **error);

// Finds `word` among the NULL-terminated choices of an option. A NULL word is the first choice.
bool command_choose(const char *option, const char *word, const char *const *choices, int *choice,
                    GError **error);

#define TENSOR_OPTION(model)                                                                       \
    {"tensor",                                                                                     \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME_ARRAY,                                                                  \
     &(model).tensors,                                                                             \
     "Fix an input of an ONNX graph to a .npy or .pb file",                                        \
     "NAME=FILE"}
