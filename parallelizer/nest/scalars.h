// Turns a nest's own small arrays, such as the three components of a force, into scalars, of which
// vector lanes can each have their own.
#pragma once

#include "nest/tree.h"

bool is_small_array(const Nest *nest, const Variable *variable);
// Splits those that have only constant subscripts.
void split_small_arrays(Nest *nest);
