#include "forecast/device/device.h"

#include "common/agreement.h"
#include "common/memory.h"
#include "forecast/device/launch.h"

// So many ticks go between waits. That bounds the queue, and how long a launch holds a display.
enum { STRETCH_TICKS = 1024 };
enum { FORGOTTEN_WORDS = 16 }; // by each lane

typedef enum { PASS, FORGET, STREAM } TickKernel;

extern const char rnn_kernel_text[];

GpuProgram rnn_device_program(void)
{
    static const GpuKernel kernels[] = {[PASS] = {"rnn_pass", TICK_LANES},
                                        [FORGET] = {"rnn_forget", TICK_LANES},
                                        [STREAM] = {"rnn_stream", TICK_LANES},
                                        {0}};
    static const GpuConstant constants[] = {GPU_CONSTANT(RNN_CHUNK),
                                            GPU_CONSTANT(RNN_GAINS),
                                            GPU_CONSTANT(RNN_LAYERS),
                                            GPU_CONSTANT(RNN_MOST_CHUNKS),
                                            {0}};
    return (GpuProgram){rnn_kernel_text, constants, kernels};
}

typedef struct {
    RnnBackend backend;
    const RnnPlan *plan;
    RnnState *states;
    int series;
    RnnRing *ring;

    Gpu *gpu;
    TickShape shape;
    GpuBuffer tables, betas, spikes, counters, earlier_spikes, input_potentials;
    GpuBuffer spare_spikes; // which a forecast changes instead
    GpuBuffer codes, guesses, potentials;
    bool has_guesses, has_potentials; // for the call in progress

    // What the ranks share in a tick passes through these.
    uint32_t *shared_spikes;
    int32_t *shared_potentials;
} Resident;

static size_t spike_bytes(const RnnPlan *plan)
{
    return sizeof(uint32_t) * rnn_spike_words(plan);
}

static size_t field_potentials(const RnnPlan *plan)
{
    return (size_t)plan->field_chunks * RNN_CHUNK;
}

// A rank whose device has failed goes on with its transfers, and all learn of it here.
static bool conclude(Resident *resident, GError **error)
{
    GError *cause = NULL;
    gpu_wait(resident->gpu, &cause);
    return ranks_agree(resident->plan->ranks, cause, error);
}

// ---- Ticks ----

static GpuBuffer *working_spikes(Resident *resident)
{
    return resident->shape.learns ? &resident->spikes : &resident->spare_spikes;
}

static void launch(Resident *resident, TickKernel kernel, long groups)
{
    static const GpuBuffer none;
    resident->shape.groups = (int32_t)groups;
    GPU_LAUNCH(resident->gpu, kernel, groups * resident->series, resident->shape, &resident->tables,
               &resident->betas, working_spikes(resident), &resident->counters,
               &resident->earlier_spikes, &resident->input_potentials, &resident->codes,
               resident->has_guesses ? &resident->guesses : &none,
               resident->has_potentials ? &resident->potentials : &none);
}

// Gives every rank's device what the others have worked out in a pass.
static void share_pass(Resident *resident, int layer, int64_t tick)
{
    const RnnPlan *plan = resident->plan;
    Gpu *gpu = resident->gpu;
    size_t spikes = plan->is_delay_line ? 0 : resident->series * spike_bytes(plan);
    size_t potentials = layer ? 0 : resident->series * field_potentials(plan) * sizeof(int32_t);
    if (spikes + potentials == 0)
        return;
    gpu_download(gpu, resident->shared_spikes, working_spikes(resident), 0, spikes);
    gpu_download(gpu, resident->shared_potentials, &resident->input_potentials, 0, potentials);
    gpu_wait(gpu, NULL);
    for (int i = 0; spikes && i < resident->series; i++) {
        uint32_t *own = resident->shared_spikes + i * rnn_spike_words(plan);
        rnn_ring_share(resident->ring, rnn_spikes_at(plan, own, layer, tick), 1,
                       (RnnRange){layer ? 0 : plan->field_chunks, plan->chunks});
    }
    for (int i = 0; potentials && i < resident->series; i++)
        rnn_ring_share(resident->ring, resident->shared_potentials + i * field_potentials(plan),
                       RNN_CHUNK, rnn_channel_chunks(plan, (int)(tick % plan->phases)));
    gpu_upload(gpu, working_spikes(resident), 0, resident->shared_spikes, spikes);
    gpu_upload(gpu, &resident->input_potentials, 0, resident->shared_potentials, potentials);
}

static void forget(Resident *resident, int steps)
{
    resident->shape.forgotten = steps;
    launch(resident, FORGET,
           divide_up(rnn_counter_bytes(resident->plan) / 4, (long)TICK_LANES * FORGOTTEN_WORDS));
}

static void run_passes(Resident *resident, int64_t tick)
{
    const RnnPlan *plan = resident->plan;
    for (int layer = 0; layer < RNN_LAYERS; layer++) {
        resident->shape.layer = layer;
        launch(resident, PASS, plan->chunks + layer * plan->field_chunks);
        if (plan->ranks > 1)
            share_pass(resident, layer, tick);
    }
}

// Runs some ticks from a row on, which end at the next forgetting. Returns how many.
static long run_some(Resident *resident, long row, long most)
{
    const RnnPlan *plan = resident->plan;
    TickShape *shape = &resident->shape;
    int64_t tick = resident->states->tick + row;
    bool streams =
        plan->is_delay_line && plan->ranks == 1 && plan->channel_neurons <= MOST_STREAMED;
    long until_forgetting = shape->learns && plan->forget_every > 0
                                ? plan->forget_every - tick % plan->forget_every
                                : G_MAXLONG;
    shape->row = row;
    shape->row_count = streams ? (int32_t)MIN(most, until_forgetting) : 1;
    shape->slot = (int32_t)(tick % plan->refractory);
    shape->phase = (int32_t)(tick % plan->phases);
    if (streams)
        launch(resident, STREAM, 1);
    else
        run_passes(resident, tick);
    if (shape->row_count == until_forgetting)
        forget(resident, 1);
    return shape->row_count;
}

static void run_stretch(Resident *resident, long first, long count)
{
    for (long row = first; row < first + count;)
        row += run_some(resident, row, first + count - row);
}

static bool run(RnnBackend *backend, const bpar_rnn_ticks *ticks, bool learns, GError **error)
{
    Resident *resident = (Resident *)backend;
    const RnnPlan *plan = resident->plan;
    Gpu *gpu = resident->gpu;
    size_t rows = (size_t)resident->series * ticks->count;
    size_t guesses = ticks->guesses ? rows * plan->channels * sizeof(int16_t) : 0;
    size_t potentials = ticks->potentials ? rows * plan->channel_neurons * sizeof(int32_t) : 0;
    resident->has_guesses = guesses > 0;
    resident->has_potentials = potentials > 0;
    resident->shape.rows = ticks->count;
    resident->shape.learns = learns;
    gpu_put(gpu, &resident->codes, ticks->codes, rows * plan->input_count * sizeof(int16_t));
    gpu_reserve(gpu, &resident->guesses, guesses);
    gpu_reserve(gpu, &resident->potentials, potentials);
    if (!learns)
        gpu_copy(gpu, &resident->spare_spikes, &resident->spikes, resident->spikes.bytes);
    for (long first = 0; first < ticks->count; first += STRETCH_TICKS) {
        if (first > 0 && !conclude(resident, error))
            return false;
        run_stretch(resident, first, MIN(STRETCH_TICKS, ticks->count - first));
    }
    gpu_download(gpu, ticks->guesses, &resident->guesses, 0, guesses);
    gpu_download(gpu, ticks->potentials, &resident->potentials, 0, potentials);
    // With nothing to wait for, the caller's next work overlaps these ticks.
    return guesses + potentials == 0 && plan->ranks == 1 ? gpu_check(gpu, error)
                                                         : conclude(resident, error);
}

// ---- States ----

static void transfer(Gpu *gpu, bool uploads, GpuBuffer *buffer, size_t index, void *host,
                     size_t bytes)
{
    if (uploads)
        gpu_upload(gpu, buffer, index * bytes, host, bytes);
    else
        gpu_download(gpu, host, buffer, index * bytes, bytes);
}

static bool transfer_states(Resident *resident, bool uploads, GError **error)
{
    const RnnPlan *plan = resident->plan;
    int layers = rnn_kept_layers(plan);
    for (size_t i = 0; i < (size_t)resident->series; i++) {
        RnnState *state = &resident->states[i];
        transfer(resident->gpu, uploads, &resident->spikes, i, state->spikes, spike_bytes(plan));
        for (int layer = 0; layer < layers; layer++)
            transfer(resident->gpu, uploads, &resident->counters, i * layers + layer,
                     state->counters[layer], rnn_counter_bytes(plan));
    }
    return conclude(resident, error);
}

static bool download(RnnBackend *backend, GError **error)
{
    return transfer_states((Resident *)backend, false, error);
}

static bool upload(RnnBackend *backend, GError **error)
{
    return transfer_states((Resident *)backend, true, error);
}

// Counters start where forgetting takes them in the end.
static void start_states(Resident *resident)
{
    const RnnPlan *plan = resident->plan;
    Gpu *gpu = resident->gpu;
    size_t series = resident->series, potentials = series * field_potentials(plan);
    gpu_put_zeros(gpu, &resident->counters,
                  series * rnn_kept_layers(plan) * rnn_counter_bytes(plan));
    gpu_put_zeros(gpu, &resident->spikes, series * spike_bytes(plan));
    gpu_reserve(gpu, &resident->spare_spikes, series * spike_bytes(plan));
    gpu_reserve(gpu, &resident->earlier_spikes, series * plan->chunks * sizeof(uint32_t));
    gpu_put_zeros(gpu, &resident->input_potentials, potentials * sizeof(int32_t));
    forget(resident, plan->bound);
    resident->shared_spikes = ZEROED_NEW(uint32_t, series *rnn_spike_words(plan));
    resident->shared_potentials = ZEROED_NEW(int32_t, potentials);
}

// ---- Tables ----

// Returns where the numbers start.
static int32_t append(GArray *tables, const int32_t *numbers, long count)
{
    return (int32_t)(g_array_append_vals(tables, numbers, count)->len - count);
}

static void append_inputs(GArray *tables, const RnnPlan *plan, TickShape *shape)
{
    shape->inputs = (int32_t)tables->len;
    for (int i = 0; i < plan->input_count; i++) {
        const RnnInput *input = &plan->inputs[i];
        int32_t fields[INPUT_FIELDS] = {[INPUT_INDEX] = i,
                                        [INPUT_FIRST] = input->first,
                                        [INPUT_CODES] = input->codes,
                                        [INPUT_WIDTH] = input->width};
        for (int k = 0; k < input->codes + input->width - 1; k++, shape->input_neurons++)
            append(tables, fields, INPUT_FIELDS);
    }
}

static void put_tables(Resident *resident)
{
    const RnnPlan *plan = resident->plan;
    TickShape *shape = &resident->shape;
    g_autoptr(GArray) tables = ARRAY_NEW(int32_t);
    for (int g = 0; g < RNN_GAINS; g++)
        append(tables, &(int32_t){plan->gains[g]}, 1);
    shape->source_offsets = (int32_t)tables->len;
    for (int layer = 0; layer < rnn_kept_layers(plan); layer++)
        append(tables, plan->source_offsets[layer], plan->chunks * RNN_CHUNK);
    shape->chunk_offsets = append(tables, plan->chunk_offsets, plan->own_count);
    append(tables, &(int32_t){0}, 1); // for the idle groups of a rank that has no chunk
    shape->own_chunks = append(tables, plan->own_chunks, plan->own_count);
    shape->owns = (int32_t)tables->len;
    for (int chunk = 0, own = 0; chunk < plan->chunks; chunk++)
        append(tables, &(int32_t){plan->owners[chunk] == plan->rank ? own++ : -1}, 1);
    append_inputs(tables, plan, shape);
    gpu_put(resident->gpu, &resident->tables, tables->data, tables->len * sizeof(int32_t));
    gpu_put(resident->gpu, &resident->betas, plan->betas, plan->beta_count * sizeof(int16_t));
}

static TickShape shape_of(const RnnPlan *plan)
{
    return (TickShape){.field_chunks = plan->field_chunks,
                       .chunks = plan->chunks,
                       .own_count = plan->own_count,
                       .kept_layers = rnn_kept_layers(plan),
                       .refractory = plan->refractory,
                       .bound = plan->bound,
                       .near_beta = plan->near_beta,
                       .threshold = plan->threshold,
                       .phases = plan->phases,
                       .phase_neurons = plan->phase_neurons,
                       .channels = plan->channels,
                       .input_count = plan->input_count,
                       .channel_neurons = plan->channel_neurons};
}

// ---- The back end ----

static void resident_free(RnnBackend *backend)
{
    Resident *resident = (Resident *)backend;
    gpu_free(resident->gpu);
    g_free(resident->shared_spikes);
    g_free(resident->shared_potentials);
    g_free(resident);
}

RnnBackend *rnn_device_backend_new(bpar_device kind, const RnnPlan *plan, RnnState *states,
                                   int series, RnnRing *ring, GError **error)
{
    GError *cause = NULL;
    Resident *resident = g_new(Resident, 1);
    *resident = (Resident){.backend = {run, download, upload, resident_free},
                           .plan = plan,
                           .states = states,
                           .series = series,
                           .ring = ring,
                           .gpu = gpu_new(kind, rnn_device_program(), &cause),
                           .shape = shape_of(plan)};
    if (ranks_agree(plan->ranks, cause, error)) {
        put_tables(resident);
        start_states(resident);
        if (conclude(resident, error))
            return &resident->backend;
    }
    resident_free(&resident->backend);
    return NULL;
}
