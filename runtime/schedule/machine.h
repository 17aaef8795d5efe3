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
