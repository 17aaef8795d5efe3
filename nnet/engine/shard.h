// All that one rank holds of a network: a stage for each layer, with only its own neurons' weights.
#pragma once

#include "engine/stage.h"
#include "model/network.h"

typedef struct {
    int stage_count, slot_count;
    Readout readout;

    Stage *stages;
    GArray *output_slots; // empty unless this rank gathers the outputs
} Shard;

Shard *shard_new(int stage_count);
void shard_free(Shard *shard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shard, shard_free)

// A blocking pair.
void shard_send(Shard *shard, int peer);
Shard *shard_receive(int peer);
// Collective. Rank 0 gives a shard, and the others NULL. Returns this rank's copy.
Shard *shard_broadcast(Shard *shard);
