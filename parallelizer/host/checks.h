// Preprocessor text that keeps the output from being compiled as another program than was analysed.
#pragma once

#include "ir/ir.h"

// Errors for -D and -U flags that differ from `flags`, which are each one word.
void append_flag_checks(GString *text, Unit *unit, const char *const *flags);
// Defines BPAR_OTHER_COMPILER if a conditional on the compiler comes out otherwise than it did.
void append_compiler_checks(GString *text, const Unit *unit);
