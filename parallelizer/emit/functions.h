// Functions of the C library that gcc would call, although a few vector instructions will do.
#pragma once

#include "nest/tree.h"

// Replaces their calls with those of <bpar/kernel.h>.
void inline_functions(Unit *unit, GPtrArray *nodes);
