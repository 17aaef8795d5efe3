// How sure a read is.
#pragma once

#include "sdm/model/evidence.h"
#include "sdm/model/model.h"

// That `guessed` is exactly a stored vector, and one that was written at an address near the cue.
float sdm_confidence(const Geometry *geometry, const History *history, List cue, const Guess *guess,
                     List guessed);
