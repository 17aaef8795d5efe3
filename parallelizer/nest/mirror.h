// In `a[i][j] = s; a[j][i] = s;` the second store becomes a copy of the first element, so that it
// no longer needs the variable and can have a loop of its own.
#pragma once

#include "nest/tree.h"

void chain_mirrored_stores(GPtrArray *nodes);
