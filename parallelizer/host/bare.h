// A *bare* copy of a loop or a function has no launches and no acquires. A loop goes on in its bare
// copy once nothing is live and none of its nests can be worth a launch. The compiler is then as
// free to inline, unroll and keep arrays in registers as it was with the user's text.
#pragma once

#include "host/program.h"

// The statement for the top of the body of a loop that launches, or NULL if it can have no copy.
// It is indented as the line that holds the offset `model`.
const char *bare_loop(Program *program, Facts *function, Stmt *loop, size_t model);
// Defines the bare functions that those statements call.
void add_bare_functions(Program *program, Edits *edits);
