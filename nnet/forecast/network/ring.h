// Gives every rank what each has worked out for its own chunks, by cyclic transfers.
#pragma once

#include "forecast/network/plan.h"

typedef struct RnnRing RnnRing;

// Borrows the plan.
RnnRing *rnn_ring_new(const RnnPlan *plan);
void rnn_ring_free(RnnRing *ring);

// Collective. `items` has `words` 32-bit words, at most RNN_CHUNK, for each chunk from chunk 0 on.
// Those of the range, all of which are kept, are copied from their owners. Free on one rank.
void rnn_ring_share(RnnRing *ring, void *items, int words, RnnRange chunks);
