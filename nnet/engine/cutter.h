// Cuts a network into the shards of a mapping.
//
// Rank 0 holds the files, so it sends each input straight to the ranks that read it, wherever the
// mapping put that neuron, and it gathers the outputs.
#pragma once

#include "engine/kernels.h"
#include "engine/shard.h"
#include "mapping/mapping.h"

typedef struct Cutter Cutter;

// Borrows the network. With no mapping, there is one shard that holds all of it.
Cutter *cutter_new(const Network *network, const Mapping *mapping);
void cutter_free(Cutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutter, cutter_free)

Shard *cutter_shard(const Cutter *cutter, int part, const Kernels *kernels, int lanes);
// Whether some stage will drop samples that have become all zero.
bool cutter_drops_samples(const Cutter *cutter);
