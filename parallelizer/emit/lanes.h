// Rewrites the loops whose iterations run in lockstep. A loop becomes one over strips, and each run
// of plain statements inside becomes a loop over the strip's lanes, which compilers vectorise.
#pragma once

#include "nest/tree.h"

// In place. `kept` lists the variables (Variable) that are read after the nodes.
void spread_lanes(Nest *nest, GPtrArray *nodes, const GPtrArray *kept);
