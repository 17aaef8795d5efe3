// What the form of a floating expression says of its sign.
#pragma once

#include "nest/tree.h"

// Whether its value, within the nodes, is always positive, +0 or a NaN.
bool is_magnitude(const Expr *expr, const GPtrArray *nodes);
