// C lets a program call a function of its own `stat`, `read` or `link`. The linker would hand that
// to MPI's libraries too, in place of the C library's.
#pragma once

#include "host/edits.h"

// Keeps such functions within the executable. One that a system header declares is a replacement
// on purpose, as of malloc, and is left alone.
void hide_namesakes(Unit *unit, Edits *edits);
