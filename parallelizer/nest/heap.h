// The arrays that a nest's iterations, or the code around it, allocate and free.
#pragma once

#include "nest/tree.h"

// Removes the calls of free that have turned out to name such an array.
void remove_releases(Nest *nest);
// Records an obstacle if a call of free is left, or a pointer to such an array.
void check_heap(Nest *nest);
// Makes two of the nest's own arrays, of one type of element, the halves of one. Returns whether it
// could.
bool join_arrays(Nest *nest, Variable *one, Variable *other);

// The size that a call of malloc or its kin asks for.
Expr *allocated_bytes(Unit *unit, const Expr *call);
// The call whose result a local pointer holds for all of its life, or NULL.
const Expr *allocation_of(const Variable *pointer);
// Whether there is one, and the pointer is only tested and freed outside the nest.
bool is_allocated_for(const Nest *nest, const Variable *pointer);
