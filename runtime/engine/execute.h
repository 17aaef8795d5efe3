// Plans and runs this rank's part of a chain.
#pragma once

#include "engine/work.h"

typedef struct {
    double operations, seconds; // of this rank's kernels
} bpar_effort;

// `alone` is for a host that runs all of the chain, and has acquired what it touches. `result` is
// the host's starting value, and then the final one; workers pass NULL.
bpar_effort bpar_execute(const bpar_work *work, bool alone, void *result);
