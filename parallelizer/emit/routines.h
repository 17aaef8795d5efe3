// The recursive functions and the comparisons in a kernel, as functions of its own.
#pragma once

#include "emit/statements.h"

// Replaces each routine among the nodes by a call, and writes its function, whose name starts with
// the kernel's.
void outline_routines(Writer *writer, const Printer *kernel, const char *name, GPtrArray *nodes);
