// A design turned into the flat, constant tables that one rank's ticks read.
//
// Neurons are numbered field by field, and row by row within a field. Each field is padded to
// whole *chunks* of 32 neurons, so a chunk's spikes are one word. Padding never fires. Chunks are
// dealt out to the ranks in turn, and a rank holds the synapses into its own chunks.
//
// Layer 0 is the paper's first layer, whose field 0 takes the input. Whatever is indexed by layer
// describes the pass *into* that layer.
#pragma once

#include "forecast/network/design.h"

enum { RNN_CHUNK = 32, RNN_GAINS = 128 };
enum { RNN_MOST_CHUNKS = RNN_MOST_NEURONS / RNN_CHUNK + RNN_MOST_FIELDS };

typedef struct {
    int first; // its first neuron, counted from the start of a phase
    int codes, width;
} RnnInput;

typedef struct {
    int begin, end;
} RnnRange;

typedef struct {
    int fields, field_neurons, field_chunks, chunks;
    int refractory, bound, forget_every;

    // Tick t uses the neurons of field 0 from (t % phases) * phase_neurons on.
    int phases, phase_neurons;
    int channels, input_count, channel_neurons;
    RnnInput *inputs;

    // The constants prove that a neuron outside the input fires just when its near source did. So
    // spikes are only shifted, and the synapses kept are those into the channels' neurons.
    bool is_delay_line;

    int rank, ranks;
    int *owners; // [chunks]: a rank, or -1 if no synapses into the chunk are kept
    int own_count;
    int *own_chunks; // [own_count], ascending

    // A synapse weighs gains[g & 127] * beta. A neuron's *near* source is the one at distance 0:
    // the same neuron for layer 1, and the one a field earlier for layer 0. Its beta is near_beta,
    // and 0 in the table. Every other synapse, from source s to neuron i of own chunk c, has
    //     betas[source_offsets[layer][s] + chunk_offsets[c] + i].
    // No sum of weights overflows an int32_t, and a neuron fires on one above the threshold.
    int8_t gains[RNN_GAINS];
    int32_t near_beta, threshold;
    long beta_count;
    int16_t *betas;
    int32_t *source_offsets[RNN_LAYERS]; // [chunks * RNN_CHUNK]
    int32_t *chunk_offsets;              // [own_count]
} RnnPlan;

// The design is valid.
void rnn_plan_init(RnnPlan *plan, const bpar_rnn_design *design, int rank, int ranks);
void rnn_plan_clear(RnnPlan *plan);
// What the plan of a valid design would say.
bool rnn_is_delay_line(const bpar_rnn_design *design);

// The layers that keep synapses are those below this.
static inline int rnn_kept_layers(const RnnPlan *plan)
{
    return plan->is_delay_line ? 1 : RNN_LAYERS;
}

// The chunk of a chunk's near sources. Negative for the input field, which has none.
static inline int rnn_near_chunk(const RnnPlan *plan, int layer, int chunk)
{
    return layer == 0 ? chunk - plan->field_chunks : chunk;
}

// The chunks that hold the channels' neurons in a phase.
static inline RnnRange rnn_channel_chunks(const RnnPlan *plan, int phase)
{
    int first = phase * plan->phase_neurons;
    return (RnnRange){first / RNN_CHUNK, (first + plan->channel_neurons - 1) / RNN_CHUNK + 1};
}

// Which entries of own_chunks lie in a range of chunks.
RnnRange rnn_own_within(const RnnPlan *plan, RnnRange chunks);
