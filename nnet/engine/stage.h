// One rank's part of one layer, in the form that the kernels run.
//
// Values live in a *tile*: an array of slots, each of which holds one neuron's value for `lanes`
// samples. A stage fills consecutive slots: first its own neurons, then those that it receives.
#pragma once

#include "model/activation.h"

#include <glib.h>

// Lanes are 1, or a multiple of LANE_UNIT up to MOST_LANES.
enum { LANE_UNIT = 16, MOST_LANES = 64 };

// Neurons that read the same slots, so that each value loaded serves them all. A dense layer is
// the extreme case, and a neuron of an irregular layer is a bundle of one.
typedef struct {
    int first, neurons; // among the stage's own
    int fan_in;
    int siblings;         // the bundles from this one on that have the same sources
    int stride;           // neuron i's weight for source k is at k * stride + i
    bool resumes, pauses; // a long sum is cut into bundles whose sources fit in the cache
    long sources, weights;
} Bundle;

typedef struct {
    int peer;
    int first, count; // in sent_slots, or in the tile if it is received
} Route;

typedef struct {
    int first_slot, neuron_count, slot_count;
    int delay_slot; // where feedback finds the slots in the next cycle, or -1
    Activation activation;
    bool skips_zero_sums;
    // No earlier slot is read after this stage, and a sample that is all zero here stays so.
    bool drops_zero_samples;
    long weight_count;

    float *weights;
    GArray *bundles;
    GArray *sources; // of int: slots
    GArray *bias;    // of float
    GArray *sends, *receives;
    GArray *sent_slots;
} Stage;

// A tile, as a stage is run on it.
typedef struct {
    float *slots;
    int lanes, used;
    float *scratch; // of KERNELS_SCRATCH_FLOATS
    // Lone samples take siblings in alternate orders, and so meet weights that are still cached.
    bool goes_backwards;
} Tile;
