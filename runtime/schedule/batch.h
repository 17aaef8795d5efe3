// Time tiling: which consecutive steps run as one batch, with what overlap and in what tiles.
#pragma once

#include "schedule/group.h"
#include "schedule/machine.h"

// Fills in the schedule's beats and its templates' tiles. `shapes` is by slot.
void bpar_batch_steps(const bpar_grouping *grouping, const bpar_shape *const *shapes,
                      const bpar_machine *machine, bpar_schedule *schedule);
