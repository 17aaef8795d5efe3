// What the functions of libc, libm and POSIX do to the program's memory.
#pragma once

#include "host/touch.h"

typedef enum {
    LIBRARY_FRESH = 1 << 0,     // its result points to nothing that a kernel can have touched
    LIBRARY_DERIVES = 1 << 1,   // its result points into an argument
    LIBRARY_KEEPS = 1 << 2,     // it stores a pointer into an argument
    LIBRARY_ALLOCATES = 1 << 3, // these two have counterparts in the runtime
    LIBRARY_FREES = 1 << 4,
    LIBRARY_EXITS = 1 << 5,     // with exit handlers
    LIBRARY_EXITS_NOW = 1 << 6, // without
    LIBRARY_ABORTS = 1 << 7,
    LIBRARY_CLOCK = 1 << 8,
    LIBRARY_STREAM = 1 << 9,
    LIBRARY_STACK = 1 << 10,    // alloca
    LIBRARY_FORWARDS = 1 << 11, // it prints the arguments in a va_list
    LIBRARY_FILE = 1 << 12      // it may touch a file that is also mapped into memory
} LibraryTraits;

typedef struct {
    const char *names;
    const char *arguments;
    unsigned traits;
} LibraryFunction;

// NULL unless the call is of a known function that the unit does not define.
const LibraryFunction *library_function(const Expr *call);
// Touch: what the call does through its arguments.
GPtrArray *library_touches(Unit *unit, const LibraryFunction *function, const Expr *call);
// Touch: what printf may do through the call's operands from `first` on.
GPtrArray *printed_touches(Unit *unit, const Expr *call, int first);
