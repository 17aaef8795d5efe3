// State beside memory that a kernel on another rank would not share with the program.
#pragma once

#include "ir/ir.h"

// Whether the file may read a value that a mathematical function in a loop left in errno.
bool watches_errno(const Unit *unit);
// Whether it sets the rounding mode, or tests or traps floating-point exceptions.
bool uses_floating_environment(const Unit *unit);
// Whether it names the variable in which lgamma leaves a sign.
bool reads_sign_of_gamma(const Unit *unit);
