#include "forecast/network/state.h"

#include "common/memory.h"

#include <string.h>

static void start_counters(RnnState *state, const RnnPlan *plan, int layer)
{
    state->counters[layer] = ALIGNED_NEW(int8_t, rnn_counter_bytes(plan));
    memset(state->counters[layer], 0, rnn_counter_bytes(plan));
    for (long i = rnn_first_with_near(plan, layer) * RNN_CHUNK; i < rnn_row_bytes(plan); i++)
        *rnn_near_counter(plan, state, layer, i) = (int8_t)plan->bound;
}

void rnn_state_init(RnnState *state, const RnnPlan *plan)
{
    state->spikes = g_new0(uint32_t, rnn_spike_words(plan));
    for (int layer = 0; layer < rnn_kept_layers(plan); layer++)
        start_counters(state, plan, layer);
}

void rnn_state_clear(RnnState *state)
{
    g_free(state->spikes);
    for (int layer = 0; layer < RNN_LAYERS; layer++)
        g_free(state->counters[layer]);
}
