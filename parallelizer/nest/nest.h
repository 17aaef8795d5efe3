// From a statement of the program to a nest in normal form.
#pragma once

#include "nest/tree.h"

// Always returns a nest. If the statement has no normal form, the nest's obstacle says why.
Nest *nest_build(Unit *unit, Function *function, Stmt *stmt, const GPtrArray *uncounted,
                 const GPtrArray *homes);
// The same for the body of a loop or a function, to be analysed and never run. Jumps may leave it,
// and it captures static variables that it declares.
Nest *nest_of_block(Unit *unit, Function *function, Stmt *stmt);
