// Under a condition, gcc's vectoriser does an int's arithmetic as unsigned. It then cannot tell
// that a[i * n + j] steps through memory, and gathers the elements one by one.
#pragma once

#include "nest/tree.h"

// Makes long the subscripts of vector loops that have conditions.
void widen_subscripts(Unit *unit, const GPtrArray *nodes);
