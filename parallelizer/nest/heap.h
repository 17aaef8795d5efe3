// The arrays that a nest's iterations allocate and free.
#pragma once

#include "nest/tree.h"

// Removes the calls of free that have turned out to name such an array.
void remove_releases(Nest *nest);
// Records an obstacle if a call of free is left, or a pointer to such an array.
void check_heap(Nest *nest);
