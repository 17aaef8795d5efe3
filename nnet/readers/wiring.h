// A network of any topology as named neurons and edges, and its arrangement in time steps.
#pragma once

#include "common/error.h"
#include "model/network.h"
#include "readers/topology.h"

typedef struct {
    const char *name;
    float bias;
    int activation; // an index in the wiring's activations, or -1 for its default
} NamedNeuron;

typedef struct {
    GArray *neurons, *edges;
    GArray *inputs, *outputs; // of int; left empty, they are found from the edges
    const Activation *activations;
    int default_activation;
} Wiring;

// Marks feedback and fills in the inputs and outputs as it goes. `path` is for messages.
Network *wiring_arrange(Wiring *wiring, const char *path, GError **error);
