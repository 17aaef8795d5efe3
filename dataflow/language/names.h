// A table of names. As in Pascal, letter case does not matter; but where two names differ only in
// case, each spelling means its own. A zeroed table is empty.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Names {
    GHashTable *exact, *any_case;
    const struct Names *outer; // searched after this one
} Names;

// False if this table has that very spelling. Keeps the pointers.
bool dfl_names_add(Names *names, const char *name, void *meaning);
// NULL if the name is unknown, or could be either of two others.
void *dfl_names_find(const Names *names, const char *name);
void dfl_names_clear(Names *names);
