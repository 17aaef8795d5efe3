// Takes the readings of the cues whose home this rank is, from the cells of all ranks.
#pragma once

#include "sdm/memory/memory.h"

// The part of a reading that is needed: the tally, and from number `first` to the end of the
// totals.
typedef struct {
    int totals, first;
} Wanted;

// Collective. Returns a part of memory->readings, or NULL on every rank.
const int64_t *sdm_take_readings(Memory *memory, const Batch *own, Wanted wanted, GError **error);
