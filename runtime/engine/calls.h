// Carries out a plan's calls of kernels.
#pragma once

#include "engine/work.h"
#include "schedule/plan.h"

// One rank's run of a chain.
typedef struct {
    const bpar_work *work;
    void **arrays;    // by argument
    void *total;      // the result, where this rank has it
    bpar_bytes parts; // the results of this rank's blocks, until they are folded
    double seconds;   // spent in kernels
    bool beside_band; // whether calls need their pivots put back
} bpar_run;

// The kind is one of those that have calls.
void bpar_make_calls(bpar_run *run, bpar_action_kind kind, const bpar_call *calls, long count);
