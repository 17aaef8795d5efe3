// Lets lanes run together through a loop that each leaves in its own time. A lane that has left
// keeps computing, and a mask keeps its variables as they were.
#pragma once

#include "nest/tree.h"

// Appends to `out` what the scope, one of the nodes of `body` at any depth, becomes. Nodes that the
// whole strip runs once have the style LOOP_LOCKSTEP. `private` gets the masks (Variable).
void mask_scope(Nest *nest, const GPtrArray *body, const Node *scope, GPtrArray *private,
                GPtrArray *out);
