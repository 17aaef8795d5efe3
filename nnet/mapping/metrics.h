// How good a mapping is, after Wang, Dai and Hu (1994).
#pragma once

#include "mapping/mapping.h"
#include "mapping/routes.h"

typedef struct {
    // The mean cost of a connection's route.
    double gamma[TOPOLOGY_COUNT];
    // The cost of the values really sent for one sample: each goes once to each part that reads it.
    long values_sent[TOPOLOGY_COUNT];
    // The mean over the steps of sum |load - mean| / (parts * mean), and what no mapping can beat
    // because of neurons that are heavier than the mean.
    double k_all, k_all_bound;
} Metrics;

Metrics metrics_of(const Network *network, const Mapping *mapping);
