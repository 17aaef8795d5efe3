// Maps a network's neurons to parts, so that each time step is balanced and few connections cross.
//
// Neurons with nearly the same connections are merged first. The time-step algorithm of Wang, Dai
// and Hu (1994) places the steps in order, and adjusts earlier ones where a new step misses its
// bounds. Sweeps at a falling temperature then refine the whole. The time is linear in the
// connections, and the result is the same in every run.
#pragma once

#include "mapping/mapping.h"
#include "mapping/routes.h"

typedef struct {
    int parts;
    Topology topology; // whose costs are minimised
    double imbalance;  // the bound on each step's K
    double gamma;      // the bound on gamma; the search stops once it holds
    int effort;        // refinement takes about as long as this many sweeps; 0 for none
} MapperOptions;

MapperOptions mapper_defaults(int parts);
Mapping *map_network(const Network *network, const MapperOptions *options);
