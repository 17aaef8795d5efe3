// A program that is ready to run.
#pragma once

#include "buran.h"
#include "code/abi.h"
#include "code/emit.h"
#include "code/native.h"

struct BuranProgram {
    Program *tree;
    GArray *checks;
    Library *library;
    BuranNodeCode *const *nodes;
    BuranHostCode *host;
};

// As buran_compile, for the tick model. It needs no MPI.
BuranProgram *buran_compile_for_model(const char *name, const char *text,
                                      const char *const *settings, GError **error);
