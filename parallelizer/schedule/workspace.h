// Finds variables that outlive a block of the program only in name, since the block sets whatever
// it reads of them and so does all other code. A nest may then declare its own, as if the block
// did.
#pragma once

#include "schedule/plan.h"

// Adds to `homes` (Home) what may let the nest be shared. `plan` is NULL if lowering failed.
// Returns whether it added any.
bool find_workspaces(isl_ctx *isl, const Nest *nest, const Plan *plan, GPtrArray *homes);
