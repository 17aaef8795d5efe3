// Reads a C file into the IR. Only this folder sees libclang.
#pragma once

#include "ir/ir.h"

// Trees deeper than this are not read: the unit gets an obstacle instead. Passes may so recurse
// freely on a stack of FRONTEND_STACK_BYTES, which the parser needs as well.
enum { FRONTEND_MAX_DEPTH = 4000, FRONTEND_STACK_BYTES = 1 << 30 };

#define FRONTEND_ERROR (frontend_error_quark())
GQuark frontend_error_quark(void);
typedef enum { FRONTEND_ERROR_INVALID } FrontendError;

// `flags` are compiler flags, NULL-terminated. For invalid C, the error holds clang's diagnostics,
// and there may still be a unit, with the file's text and directives but no code.
Unit *frontend_read(const char *path, const char *const *flags, GError **error);
