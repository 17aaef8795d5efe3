// Takes out of a strip's statements what compilers do not vectorise: square roots, because of
// errno, and loads that all lanes share under a branch that only some take.
#pragma once

#include "emit/strip.h"

// In place, in the nodes and in those of any that run in lockstep.
void open_branches(Strip *strip, GPtrArray *nodes);
