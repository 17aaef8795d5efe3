// Writes out a loop of style LOOP_JAMMED.
#pragma once

#include "nest/tree.h"

// Appends a loop over whole groups of its iterations, whose one inner loop holds a copy of the body
// for each; and then a loop for the iterations left over.
void jam_rows(Nest *nest, const Node *rows, GPtrArray *out);
