// From a statement of the program to a nest in normal form.
#pragma once

#include "nest/tree.h"

// Always returns a nest. If the statement has no normal form, the nest's obstacle says why.
Nest *nest_build(Unit *unit, Function *function, Stmt *stmt, const GPtrArray *uncounted);
