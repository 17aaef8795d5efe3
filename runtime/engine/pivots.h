// The pivots of a batch, as each step saw them. See schedule/band.h.
//
// Kernels read a pivot at its own address, so each version is put back there before its step runs.
#pragma once

#include "schedule/schedule.h"

// Forgets the last batch's, and lists those of steps first..end.
void bpar_pivots_begin(const bpar_chain *chain, const bpar_schedule *schedule, long first,
                       long end);
// Copies what a step is about to read. For `end`, copies the last state of all pivots.
void bpar_pivots_keep(long step);
// Puts that in place again.
void bpar_pivots_restore(long step);
// Likewise, for `end`.
void bpar_pivots_restore_last(void);
