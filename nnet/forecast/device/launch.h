// What the host tells the kernels in kernels/. Both sides compile this.
#pragma once

#include <stdint.h>

enum { TICK_LANES = 256 };
// rnn_stream has a lane for each neuron of the channels, and for up to three before them.
enum { MOST_STREAMED = TICK_LANES - 3 };

// For each neuron of a phase's inputs, the tables have these numbers about its input.
enum { INPUT_INDEX, INPUT_FIRST, INPUT_CODES, INPUT_WIDTH, INPUT_FIELDS };

typedef struct {
    // The call has `rows` ticks. This launch runs some from `row` on, whose slot and phase follow.
    int64_t rows, row;
    int32_t row_count, slot, phase;
    int32_t learns, layer;
    int32_t groups;    // for each series
    int32_t forgotten; // steps, by rnn_forget

    // As in RnnPlan.
    int32_t field_chunks, chunks, own_count, kept_layers;
    int32_t refractory, bound, near_beta, threshold;
    int32_t phases, phase_neurons, channels, input_count, channel_neurons, input_neurons;

    // The tables start with the gains, and these follow. `owns` has each chunk's place in
    // own_chunks, or -1.
    int32_t source_offsets, chunk_offsets, own_chunks, owns, inputs;
} TickShape;
