// Packs a rank's neurons of one layer into bundles.
#pragma once

#include "engine/kernels.h"
#include "model/network.h"

// Reorders neurons, given by their indices in the layer, so that those with the same sources
// follow each other. Fan-ins rise, which keeps the ends of the kernels' loops predictable.
void bundles_order(const Layer *layer, int *neurons, int count);

// Fills in the stage's bundles, sources, weights and bias for its neurons, in that order.
// slots[source] is where a source lies; a feedback source is a negative index.
void bundles_pack(Stage *stage, const Layer *layer, const int *neurons, const int *slots,
                  const Kernels *kernels, int lanes);
