// Which part, or rank, computes each neuron of a network.
#pragma once

#include "common/error.h"
#include "model/network.h"

#include <stdint.h>

enum { MOST_PARTS = 4096 };

typedef uint16_t Part;

typedef struct {
    int parts;
    Part *owners; // by neuron
} Mapping;

// Every neuron is on part 0.
Mapping *mapping_new(const Network *network, int parts);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

// Deals out each step's neurons in turn.
Mapping *mapping_round_robin(const Network *network, int parts);

// The file appears whole or not at all.
bool mapping_save(const Mapping *mapping, const Network *network, const char *path, GError **error);
// Refuses a mapping that was made for other connections. Weights may differ.
Mapping *mapping_load(const Network *network, const char *path, GError **error);

// The work of computing a neuron.
static inline long neuron_load(const Layer *layer, int index)
{
    return 1 + (layer_is_dense(layer) ? layer->fan_in
                                      : layer->starts[index + 1] - layer->starts[index]);
}
