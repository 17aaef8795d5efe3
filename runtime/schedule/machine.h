// What the cost model takes the job's hardware to be.
#pragma once

#include <stdbool.h>

typedef struct {
    int ranks;
    bool always;             // share all that can be cut among all ranks, whatever it costs
    double latency;          // seconds for a short message
    double seconds_per_byte; // in a long one
    long near_cache, far_cache, shared_cache; // a core's bytes of L1, L2 and L3
    double memory;                            // the host's bytes
} bpar_machine;

// What a kernel is taken to cost until it has been timed.
static const double BPAR_FIRST_SECONDS_PER_OPERATION = 1.2e-10;

// Fills in this processor's caches. `far_cache` is 0, or stands in for the second level's size.
void bpar_machine_find_caches(bpar_machine *machine, long far_cache);
