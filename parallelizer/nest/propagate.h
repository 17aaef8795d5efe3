// Forward substitution, so that subscripts, bounds and conditions name only loop counters and
// values from outside the nest wherever they can.
#pragma once

#include "nest/tree.h"

// Replaces variables in nest->body by the expressions that they are known to hold.
void propagate(Nest *nest);
// Splices into the list, which may be NULL, the branch that each constant condition in it takes.
void take_constant_branches(Unit *unit, GPtrArray *nodes);
