// Seeded random networks, with every kind of layer and connection.
#pragma once

#include "mapping/mapping.h"
#include "support/unit.h"

typedef struct {
    int most_layers, most_width;
    bool has_feedback;
    bool dies; // a chain of gated layers, in which many samples become all zero
} Recipe;

float random_float(Random *random, float low, float high);
Network *random_network(Random *random, Recipe recipe);
Mapping *random_mapping(Random *random, const Network *network, int parts);
