// All that changes as a network runs, as flat arrays.
#pragma once

#include "forecast/network/plan.h"

typedef struct {
    int64_t tick; // how many have been learned

    // [layer][tick % refractory][chunk]: the spikes of the last `refractory` ticks, a bit for each
    // neuron, on every rank. Just these neurons are refractory when their layer's pass comes.
    uint32_t *spikes;

    // [source][own chunk][RNN_CHUNK], for each kept layer.
    int8_t *counters[RNN_LAYERS];
} RnnState;

// Makes the arrays, and leaves the tick. Near counters start at the bound, and all else at zero.
void rnn_state_init(RnnState *state, const RnnPlan *plan);
void rnn_state_clear(RnnState *state);

static inline long rnn_spike_words(const RnnPlan *plan)
{
    return (long)RNN_LAYERS * plan->refractory * plan->chunks;
}

// The tick may be -1, before which nothing fired.
static inline uint32_t *rnn_spikes_at(const RnnPlan *plan, uint32_t *spikes, int layer,
                                      int64_t tick)
{
    long slot = (tick + plan->refractory) % plan->refractory;
    return spikes + (layer * plan->refractory + slot) * plan->chunks;
}

// The counters of one source.
static inline long rnn_row_bytes(const RnnPlan *plan)
{
    return (long)plan->own_count * RNN_CHUNK;
}

static inline long rnn_counter_bytes(const RnnPlan *plan)
{
    return rnn_row_bytes(plan) * plan->chunks * RNN_CHUNK;
}

// The first own chunk whose neurons have near sources. All later ones do too.
static inline int rnn_first_with_near(const RnnPlan *plan, int layer)
{
    return layer == 0 ? rnn_own_within(plan, (RnnRange){0, plan->field_chunks}).end : 0;
}

// The counter from the near source of the neuron in a column of the counters.
static inline int8_t *rnn_near_counter(const RnnPlan *plan, const RnnState *state, int layer,
                                       long column)
{
    long chunk = rnn_near_chunk(plan, layer, plan->own_chunks[column / RNN_CHUNK]);
    long source = chunk * RNN_CHUNK + column % RNN_CHUNK;
    return state->counters[layer] + source * rnn_row_bytes(plan) + column;
}
