// Looks into tables of constant integers, such as a lattice's directions, so that subscripts made
// from them become affine.
#pragma once

#include "nest/tree.h"

// Unrolls the short loops that index such a table, and replaces its elements by their values.
void fold_tables(Nest *nest);
