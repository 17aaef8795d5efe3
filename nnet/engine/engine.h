// Inference on all ranks. Rank 0 makes an engine and feeds it batches while the others serve it.
#pragma once

#include "mapping/mapping.h"
#include "model/rows.h"

typedef struct Engine Engine;

// With a mapping, which has a part for each rank, every rank computes its own neurons for all
// samples. Without, every rank computes whole samples. `batch` is the most rows that a run is
// given. The network is not needed afterwards.
Engine *engine_new(const Network *network, const Mapping *mapping, long batch);
// The results last until the next run.
const Results *engine_run(Engine *engine, const Rows *inputs);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

// What the other ranks call while rank 0 has an engine. Returns when it is freed.
void engine_serve(void);

// How many ranks share the samples of a batch when there is no mapping.
int engine_sample_ranks(const Network *network, long batch);
