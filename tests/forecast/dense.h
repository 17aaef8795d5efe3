// The paper's dense loops: every pass visits every pair of neurons. It shares no code with the
// product, and is the reference for its results and its speed.
#pragma once

#include <bpar/rnn.h>

// Arrays of two are by layer, and describe the pass into that layer.
typedef struct {
    bpar_rnn_design design;
    int neurons, channel_neurons;
    long tick;
    int gains[2 * 63 + 1];
    double threshold;
    int32_t *betas[2];   // [target][source]
    int8_t *counters[2]; // [target][source]
    bool *spikes[2];
    int *rest[2]; // the passes for which a neuron is still refractory
} Dense;

// Borrows the design's inputs.
Dense *dense_new(const bpar_rnn_design *design);
void dense_free(Dense *dense);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dense, dense_free)

// As bpar_rnn_learn and bpar_rnn_forecast. The ticks ask for both guesses and potentials.
void dense_learn(Dense *dense, const bpar_rnn_ticks *ticks);
void dense_forecast(Dense *dense, const bpar_rnn_ticks *ticks);
