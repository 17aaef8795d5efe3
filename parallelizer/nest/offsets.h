// Pointers that a nest moves or swaps, and that substitution could not remove, become subscripts.
#pragma once

#include "nest/tree.h"

// Returns whether it changed anything.
bool replace_moving_pointers(Nest *nest);
