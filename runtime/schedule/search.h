// Placement by exact count, for loops over a[i + c] whose offsets are large beside their blocks.
//
// There one block to a rank is not always best: y[i] = x[i] + x[i + 4] moves nothing under d = 1 on
// two or four ranks. So each step gets its own s and s0, and d is searched too.
#pragma once

#include "schedule/placing.h"

// Improves a finished option where it can, and sets its predicted bytes.
void bpar_search_placements(bpar_option *option, const bpar_situation *situation,
                            const bpar_grouping *grouping);
