// Computing while an exchange is in flight.
#pragma once

#include "schedule/stage.h"

// If the last action is an exchange of halos that most of `share` can do without, makes that part
// run during it and the rest after it, and returns true.
bool bpar_overlap_exchange(bpar_planner *self, const bpar_share *share);
