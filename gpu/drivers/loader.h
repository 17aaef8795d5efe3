// Fills a table of functions from a shared library, which then stays loaded.
//
// A driver lists its functions as X(result, name, parameters). The list makes the table, its names,
// and the test that holds each entry against the vendor's header.
#pragma once

#include "common/error.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define AS_MEMBER(result, name, parameters) result(*name) parameters;
#define AS_NAME(result, name, parameters) #name,

// Takes the first of the files that loads. Both lists end with NULL. Does nothing if the table is
// full already, and leaves it empty on failure.
bool gpu_load_functions(const char *const *files, const char *const *names, void *table,
                        GError **error);
