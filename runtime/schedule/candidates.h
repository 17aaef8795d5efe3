// The templates worth trying for a group.
#pragma once

#include "schedule/cost.h"

typedef struct {
    bpar_template template;
    int followed; // the slot whose layout it follows, or -1
} bpar_candidate;
typedef BPAR_VECTOR(bpar_candidate) bpar_candidates;

// Replaces `candidates` with at least one, the preferred first. `settled` is as for the cost.
void bpar_find_candidates(const bpar_situation *situation, const bpar_group *group,
                          const bpar_layout *settled, bpar_candidates *candidates);
