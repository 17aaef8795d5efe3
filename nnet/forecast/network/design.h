// What follows from a design by arithmetic, and whether it is valid.
#pragma once

#include <bpar/rnn.h>

enum {
    RNN_LAYERS = 2,
    RNN_MOST_BOUND = 63,
    RNN_MOST_REFRACTORY = 15,
    RNN_MOST_FIELDS = 1024,
    RNN_MOST_SERIES = 1 << 20,
    RNN_MOST_NEURONS = 1 << 16, // in a layer
    RNN_GAIN_ONE = 127,         // k = 1, as an integer
};

bool rnn_design_check(const bpar_rnn_design *design, GError **error);

// The neurons that the first `count` inputs take.
long rnn_input_neurons(const bpar_rnn_design *design, int count);
// The most neurons of a layer that fire at once, while the fields are a delay line.
long rnn_layer_spikes(const bpar_rnn_design *design);
// Tells apart designs whose saved states do not fit each other.
uint64_t rnn_design_hash(const bpar_rnn_design *design);
