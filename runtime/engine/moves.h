// Carries out a plan's moves.
#pragma once

#include "schedule/plan.h"

// `identities` gives the allocation of each slot. The kind is one of those that have moves.
void bpar_make_moves(bpar_action_kind kind, const bpar_move *moves, long count,
                     const int *identities);
