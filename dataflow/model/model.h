// The tick model: the same matcher and node code, on any number of simulated cores in one process.
#pragma once

#include "buran.h"
#include "model/timing.h"

enum { BURAN_MOST_CORES = 1 << 16 };

typedef struct {
    long tokens, packets;                 // that reached its matcher, and its execution unit
    double matcher_ticks, executor_ticks; // for which each was busy
    long peak_tokens;                     // stored at once
} CoreLoad;

// The program is from buran_compile_for_model. No call on this machine is collective.
BuranMachine *buran_model_new(const BuranProgram *program, int cores, long window,
                              const Timing *timing);

// After buran_run.
double buran_model_ticks(const BuranMachine *machine);
CoreLoad buran_model_load(const BuranMachine *machine, int core);
