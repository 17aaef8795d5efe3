// Runs samples through one rank's shard.
//
// A tile goes through many stages at a stretch, so that its values stay in the cache. Where the
// neurons are split over ranks, two tiles take turns, and one's transfers overlap the other's
// work. At the stages that allow it, samples that have become all zero are dropped, and the rest
// close up into fewer tiles.
#pragma once

#include "engine/kernels.h"
#include "engine/shard.h"
#include "model/rows.h"

typedef struct {
    int lanes, tiles;
    bool is_split; // the other ranks run the other shards of the same samples
} RunnerShape;

typedef struct Runner Runner;

// Takes over the shard.
Runner *runner_new(Shard *shard, const Kernels *kernels, RunnerShape shape);
void runner_free(Runner *runner);

// Runs the rows from `begin` up to `end`, and adds to the results. Feedback carries over from one
// call to the next.
//
// Collective if the neurons are split; then only rank 0's rows are read, and its results filled.
void runner_run(Runner *runner, const Rows *inputs, long begin, long end, Results *results);
