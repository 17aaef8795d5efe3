// The tick on the processor. It visits only the rows of the sources that spiked.
#include "forecast/network/backend.h"
#include "forecast/network/kernels.h"

#include <string.h>

typedef struct {
    RnnBackend backend;
    const RnnPlan *plan;
    RnnState *state;
    RnnRing *ring;
    const RnnKernels *kernels;

    // The tick in progress.
    int64_t tick;
    bool learns;
    uint32_t *spikes; // the state's, or for a forecast the copy in spare_spikes
    uint32_t *spare_spikes;
    RnnVolley volley;
    uint32_t *fired;            // [chunks]
    uint32_t *rising, *falling; // [field_chunks]
    int32_t *potentials;        // [field_chunks][RNN_CHUNK], of the input field
} Cpu;

// ---- Any pass ----

static const uint32_t *source_spikes(const Cpu *cpu, int layer)
{
    return rnn_spikes_at(cpu->plan, cpu->spikes, 1 - layer, cpu->tick - (layer == 0));
}

static void list_sources(Cpu *cpu, int layer)
{
    const RnnPlan *plan = cpu->plan;
    const uint32_t *spikes = source_spikes(cpu, layer);
    RnnSource *next = cpu->volley.sources;
    for (int chunk = 0; chunk < plan->chunks; chunk++)
        for (uint32_t bits = spikes[chunk]; bits; bits &= bits - 1) {
            int source = chunk * RNN_CHUNK + __builtin_ctz(bits);
            *next++ = (RnnSource){cpu->state->counters[layer] + source * rnn_row_bytes(plan),
                                  plan->betas + plan->source_offsets[layer][source]};
        }
    cpu->volley.count = (int)(next - cpu->volley.sources);
}

static uint32_t refractory_in(const Cpu *cpu, int layer, int chunk)
{
    const RnnPlan *plan = cpu->plan;
    uint32_t bits = 0;
    for (int slot = 0; slot < plan->refractory; slot++)
        bits |= cpu->spikes[(layer * plan->refractory + slot) * plan->chunks + chunk];
    return bits;
}

static void learn(const Cpu *cpu, int own, uint32_t rising, uint32_t falling)
{
    if (cpu->learns && (rising | falling))
        cpu->kernels->learn(&cpu->volley, own, rising, falling);
}

static void add_near_weights(const Cpu *cpu, int layer, int own, uint32_t sources,
                             int32_t *potentials)
{
    for (; sources; sources &= sources - 1) {
        int lane = __builtin_ctz(sources);
        int8_t counter = *rnn_near_counter(cpu->plan, cpu->state, layer, own * RNN_CHUNK + lane);
        potentials[lane] += cpu->plan->gains[counter & (RNN_GAINS - 1)] * cpu->plan->near_beta;
    }
}

static void run_panel(Cpu *cpu, int layer, int first, int count)
{
    const RnnPlan *plan = cpu->plan;
    const uint32_t *sources = source_spikes(cpu, layer);
    int32_t potentials[RNN_PANEL][RNN_CHUNK];
    cpu->kernels->sum(&cpu->volley, first, count, (int32_t *)potentials);
    for (int k = 0; k < count; k++) {
        int own = first + k, chunk = plan->own_chunks[own];
        add_near_weights(cpu, layer, own, sources[rnn_near_chunk(plan, layer, chunk)],
                         potentials[k]);
        uint32_t refractory = refractory_in(cpu, layer, chunk);
        cpu->fired[chunk] = cpu->kernels->fire(potentials[k], plan->threshold) & ~refractory;
        learn(cpu, own, cpu->fired[chunk], refractory);
    }
}

// Fires the neurons from a chunk on, none of which takes input.
static void fire_by_threshold(Cpu *cpu, int layer, int first_chunk)
{
    const RnnPlan *plan = cpu->plan;
    RnnRange chunks = {first_chunk, plan->chunks};
    if (plan->is_delay_line) {
        memcpy(cpu->fired + first_chunk, source_spikes(cpu, layer),
               sizeof(uint32_t) * (chunks.end - chunks.begin));
        return;
    }
    RnnRange own = rnn_own_within(plan, chunks);
    for (int first = own.begin; first < own.end; first += RNN_PANEL)
        run_panel(cpu, layer, first, MIN(RNN_PANEL, own.end - first));
    rnn_ring_share(cpu->ring, cpu->fired, 1, chunks);
}

static void record_spikes(Cpu *cpu, int layer)
{
    memcpy(rnn_spikes_at(cpu->plan, cpu->spikes, layer, cpu->tick), cpu->fired,
           sizeof(uint32_t) * cpu->plan->chunks);
}

// ---- The input field ----

static void sum_channels(Cpu *cpu, RnnRange chunks)
{
    RnnRange own = rnn_own_within(cpu->plan, chunks);
    int32_t potentials[RNN_PANEL][RNN_CHUNK];
    for (int first = own.begin; first < own.end; first += RNN_PANEL) {
        int count = MIN(RNN_PANEL, own.end - first);
        cpu->kernels->sum(&cpu->volley, first, count, (int32_t *)potentials);
        for (int k = 0; k < count; k++)
            memcpy(cpu->potentials + cpu->plan->own_chunks[first + k] * RNN_CHUNK, potentials[k],
                   sizeof potentials[k]);
    }
    rnn_ring_share(cpu->ring, cpu->potentials, RNN_CHUNK, chunks);
}

static int best_window(const int32_t *potentials, const RnnInput *input)
{
    int best = 0;
    int64_t lead = 0; // of the window at `code` over the best
    for (int code = 1; code < input->codes; code++) {
        lead += (int64_t)potentials[code + input->width - 1] - potentials[code - 1];
        best = lead > 0 ? code : best;
        lead = MIN(lead, 0);
    }
    return best;
}

static void set_bits(uint32_t *words, unsigned first, unsigned count)
{
    for (unsigned bit = first; bit < first + count; bit++)
        words[bit / RNN_CHUNK] |= 1U << bit % RNN_CHUNK;
}

static void fire_inputs(Cpu *cpu, int phase, const int16_t *codes, int16_t *guesses)
{
    const RnnPlan *plan = cpu->plan;
    for (int chunk = 0; chunk < plan->field_chunks; chunk++)
        cpu->fired[chunk] = cpu->rising[chunk] = cpu->falling[chunk] = 0;
    for (int i = 0; i < plan->input_count; i++) {
        const RnnInput *input = &plan->inputs[i];
        int first = phase * plan->phase_neurons + input->first;
        int guess = i < plan->channels ? best_window(cpu->potentials + first, input) : codes[i];
        if (guesses && i < plan->channels)
            guesses[i] = (int16_t)guess;
        bool is_known = codes[i] != BPAR_RNN_UNKNOWN;
        set_bits(cpu->fired, first + (is_known ? codes[i] : guess), input->width);
        if (is_known && cpu->learns) {
            set_bits(cpu->rising, first + codes[i], input->width);
            set_bits(cpu->falling, first + guess, input->width);
        }
    }
}

static void learn_inputs(Cpu *cpu, RnnRange chunks)
{
    const RnnPlan *plan = cpu->plan;
    RnnRange own = rnn_own_within(plan, chunks);
    for (int k = own.begin; k < own.end; k++) {
        int chunk = plan->own_chunks[k];
        uint32_t refractory = plan->is_delay_line ? 0 : refractory_in(cpu, 0, chunk);
        learn(cpu, k, cpu->rising[chunk], (cpu->falling[chunk] & ~cpu->rising[chunk]) | refractory);
    }
}

static void run_input_field(Cpu *cpu, const bpar_rnn_ticks *ticks, long row)
{
    const RnnPlan *plan = cpu->plan;
    int phase = (int)(cpu->tick % plan->phases);
    RnnRange channels = rnn_channel_chunks(plan, phase);
    sum_channels(cpu, channels);
    if (ticks->potentials)
        memcpy(ticks->potentials + row * plan->channel_neurons,
               cpu->potentials + phase * plan->phase_neurons,
               sizeof(int32_t) * plan->channel_neurons);
    fire_inputs(cpu, phase, ticks->codes + row * plan->input_count,
                ticks->guesses ? ticks->guesses + row * plan->channels : NULL);
    learn_inputs(cpu, plan->is_delay_line ? channels : (RnnRange){0, plan->field_chunks});
}

// ---- Forgetting ----

static void step_towards_zero(int8_t *counters, long count)
{
    for (long i = 0; i < count; i++)
        counters[i] = (int8_t)(counters[i] - (counters[i] > 0) + (counters[i] < 0));
}

static void forget(Cpu *cpu, int layer)
{
    const RnnPlan *plan = cpu->plan;
    long first = rnn_first_with_near(plan, layer) * RNN_CHUNK, end = rnn_row_bytes(plan);
    g_autofree int8_t *near = g_new(int8_t, end);
    for (long i = first; i < end; i++)
        near[i] = *rnn_near_counter(plan, cpu->state, layer, i);
    step_towards_zero(cpu->state->counters[layer], rnn_counter_bytes(plan));
    for (long i = first; i < end; i++)
        *rnn_near_counter(plan, cpu->state, layer, i) = (int8_t)MIN(near[i] + 1, plan->bound);
}

// ---- Ticks ----

static void run_tick(Cpu *cpu, const bpar_rnn_ticks *ticks, long row)
{
    const RnnPlan *plan = cpu->plan;
    list_sources(cpu, 0);
    run_input_field(cpu, ticks, row);
    fire_by_threshold(cpu, 0, plan->field_chunks);
    record_spikes(cpu, 0);

    if (!plan->is_delay_line)
        list_sources(cpu, 1);
    fire_by_threshold(cpu, 1, 0);
    record_spikes(cpu, 1);

    if (cpu->learns && plan->forget_every > 0 && (cpu->tick + 1) % plan->forget_every == 0)
        for (int layer = 0; layer < rnn_kept_layers(plan); layer++)
            forget(cpu, layer);
}

static bool run(RnnBackend *backend, const bpar_rnn_ticks *ticks, bool learns,
                G_GNUC_UNUSED GError **error)
{
    Cpu *cpu = (Cpu *)backend;
    cpu->learns = learns;
    cpu->spikes = learns ? cpu->state->spikes
                         : memcpy(cpu->spare_spikes, cpu->state->spikes,
                                  sizeof(uint32_t) * rnn_spike_words(cpu->plan));
    for (long row = 0; row < ticks->count; row++) {
        cpu->tick = cpu->state->tick + row;
        run_tick(cpu, ticks, row);
    }
    return true;
}

static void cpu_free(RnnBackend *backend)
{
    Cpu *cpu = (Cpu *)backend;
    g_free(cpu->spare_spikes);
    g_free(cpu->volley.sources);
    g_free(cpu->fired);
    g_free(cpu->rising);
    g_free(cpu->falling);
    g_free(cpu->potentials);
    g_free(cpu);
}

RnnBackend *rnn_cpu_backend_new(const RnnPlan *plan, RnnState *state, RnnRing *ring)
{
    Cpu *cpu = g_new(Cpu, 1);
    *cpu = (Cpu){.backend = {.run = run, .free = cpu_free},
                 .plan = plan,
                 .state = state,
                 .ring = ring,
                 .kernels = rnn_kernels(),
                 .spare_spikes = g_new(uint32_t, rnn_spike_words(plan)),
                 .volley = {plan, g_new(RnnSource, plan->chunks * RNN_CHUNK), 0},
                 .fired = g_new0(uint32_t, plan->chunks),
                 .rising = g_new(uint32_t, plan->field_chunks),
                 .falling = g_new(uint32_t, plan->field_chunks),
                 .potentials = g_new0(int32_t, plan->field_chunks *RNN_CHUNK)};
    return &cpu->backend;
}
