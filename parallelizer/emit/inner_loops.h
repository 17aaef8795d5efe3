// Readies the loops inside a strip to run in lockstep: parts that only some lanes have are split
// off, and what each lane would load again and again from its own place is copied first.
#pragma once

#include "emit/strip.h"

// In place. Afterwards LOOP_LOCKSTEP is the only mark of lockstep in the nodes.
void prepare_inner_loops(Strip *strip, GPtrArray *nodes);
