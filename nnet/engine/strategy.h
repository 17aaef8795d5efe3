// Chooses what the ranks share out: the samples, or the neurons.
#pragma once

#include "model/network.h"

typedef struct {
    bool splits_neurons;
    const char *reason; // completes "because .."
} Strategy;

// `memory` is the bytes that the rank with the least may use.
Strategy strategy_choose(const Network *network, long rows, long batch, int ranks, long memory);

// The rows that are run at once, unless the user says otherwise.
long strategy_batch(const Network *network, int ranks);

// Half of what is available, shared among the job's ranks on this host.
long strategy_memory(void);
