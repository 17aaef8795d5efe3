// The last resort of message passing, on every back end. Under load or skew the sums may hide which
// 1 a cue lacks, but the signature still shows it.
#pragma once

#include "sdm/model/evidence.h"
#include "sdm/model/model.h"

// Replaces a doubtful guess by the cue itself, or by the cue with one more 1, if that fits. The
// reading has all totals, and is of a memory whose values are their own addresses.
void sdm_complete_cue(const Geometry *geometry, const History *history, const int64_t *reading,
                      List cue, Guess *guess, uint32_t *positions);
