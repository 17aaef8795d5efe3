// Turns C text into code in this process. The two steps are apart so that one rank can compile
// for all.
#pragma once

#include <glib.h>

// A shared object, built by $BURAN_CC or else cc.
GBytes *buran_build(const char *c_text, GError **error);

typedef struct Library Library;

Library *buran_library_load(GBytes *object, GError **error);
void *buran_library_symbol(const Library *library, const char *name);
void buran_library_free(Library *library);
