// The tick of network/backend.h on a device, for any number of series at once.
#include "forecast/device/kernels/inputs.h"
#include "forecast/device/kernels/synapses.h"

// ---- A tick in two launches ----
//
// A group works on one chunk of targets. A guess needs the potentials of several chunks, so in the
// input field the pass into layer 0 only sums. The second launch has further groups that *feed*
// that field: they fire and learn. The groups of layer 1 cannot wait for those, and work out the
// input's spikes for themselves.

typedef struct {
    int layer, chunk;
    bool feeds, is_input;
    bool is_kept; // this rank has synapses into the chunk that matter at this tick
} Task;

static inline bool meets_channels(const Net *net, int chunk)
{
    return (chunk + 1) * RNN_CHUNK > phase_start(net) &&
           chunk * RNN_CHUNK < phase_start(net) + net->shape.channel_neurons;
}

static inline Task this_task(const Net *net)
{
    int group = this_group() % net->shape.groups;
    Task task;
    task.feeds = group >= net->shape.chunks;
    task.layer = task.feeds ? 0 : net->shape.layer;
    task.chunk = task.feeds ? group - net->shape.chunks : group;
    task.is_input = near_chunk(net, task.layer, task.chunk) < 0;
    bool is_choosy = task.is_input && (!task.feeds || is_delay_line(net));
    task.is_kept = task.layer < net->shape.kept_layers && own_place(net, task.chunk) >= 0 &&
                   (!is_choosy || meets_channels(net, task.chunk));
    return task;
}

// What a lane fetches early for its neuron.
typedef struct {
    uint32_t resting; // the chunk's refractory neurons
    int8_t near_counter;
} Neuron;

static inline Neuron neuron_of(const Net *net, const Task *task)
{
    Neuron neuron = {0, 0};
    if (this_lane() >= RNN_CHUNK || is_delay_line(net))
        return neuron;
    int64_t near = near_chunk(net, task->layer, task->chunk) * RNN_CHUNK + this_lane();
    if (task->is_kept && !task->is_input)
        neuron.near_counter = net->counters[task->layer * layer_bytes(net) + near * row_bytes(net) +
                                            own_place(net, task->chunk) * RNN_CHUNK + this_lane()];
    ROLLED
    for (int slot = 0; slot < net->shape.refractory; slot++)
        neuron.resting |= spikes_in(net, task->layer, slot)[task->chunk];
    return neuron;
}

typedef struct {
    bool fires;
    int step;
} Response;

static inline Response feed_neuron(const Net *net, int neuron, bool rests,
                                   SHARED const Bench *bench)
{
    Response response = {false, -rests};
    if (neuron < 0 || neuron >= net->shape.input_neurons)
        return response;
    Input input = input_at(net, neuron);
    int guess = guess_of(net, &input, bench);
    if (neuron < net->shape.channel_neurons)
        report_guess(net, &input, guess, bench);
    response.fires = is_in_window(&input, input.code < 0 ? guess : input.code);
    response.step = input.code < 0 ? response.step : input_step(&input, guess);
    return response;
}

static inline Response respond(const Net *net, const Task *task, Neuron own, int32_t potential,
                               SHARED const Bench *bench)
{
    int neuron = task->chunk * RNN_CHUNK + this_lane();
    bool rests = own.resting >> this_lane() & 1;
    Response response = {false, 0};
    if (task->feeds)
        return feed_neuron(net, neuron - phase_start(net), rests, bench);
    if (task->is_input && task->is_kept)
        net->input_potentials[neuron] = potential;
    if (task->is_input)
        return response;
    if (bench->words[near_chunk(net, task->layer, task->chunk)] >> this_lane() & 1)
        potential += gain_of(own.near_counter, bench) * net->shape.near_beta;
    response.fires = !rests && potential > net->shape.threshold;
    response.step = response.fires - rests;
    return response;
}

static inline void record_spikes(const Net *net, const Task *task, SHARED const Bench *bench)
{
    GLOBAL uint32_t *fired = spikes_in(net, task->layer, net->shape.slot) + task->chunk;
    if (task->is_input ? task->feeds : task->is_kept)
        *fired = bench->fired;
    else if (!task->is_input && is_delay_line(net))
        *fired = bench->words[near_chunk(net, task->layer, task->chunk)];
}

KERNEL(TICK_LANES) rnn_pass(NET_PARAMETERS)
{
    GROUP_VARIABLE Bench bench;
    Net net = THIS_NET();
    Task task = this_task(&net);
    lay_out_bench(&net, task.feeds ? net.earlier_spikes : source_spikes(&net, task.layer),
                  task.layer * shape.field_chunks, &bench);
    FOR_LANES (chunk, shape.layer == 0 && task.chunk == 0 ? shape.chunks : 0, TICK_LANES)
        net.earlier_spikes[chunk] = bench.words[chunk];
    Tile tile = tile_at(&net, task.is_kept * task.layer, task.chunk * RNN_CHUNK, RNN_CHUNK / 4,
                        task.is_kept ? RNN_CHUNK / 4 : 0);
    fire_inputs(&net, 0, task.layer == 1, &bench);
    Volley volley = start_volley(&net, 0, task.is_kept, &bench);
    Neuron own = neuron_of(&net, &task);
    int32_t potential = sum_volley(&net, task.layer, &tile, !task.feeds, &volley, &bench);
    Response response = {false, 0};
    if (this_lane() < RNN_CHUNK)
        response = respond(&net, &task, own, potential, &bench);
    if (response.fires)
        fetch_or(&bench.fired, 1U << this_lane());
    learn_volley(&net, &tile, response.step, &volley, &bench);
    if (this_lane() == 0)
        record_spikes(&net, &task, &bench);
}

// ---- Many ticks of a delay line in one launch ----
//
// One group has all of a series, whose channels are one tile. The spikes stay on its bench, where a
// shift only turns the ring of words, and the input takes the place of the last field.

static inline int guess_and_step(const Net *net, const Input *input, SHARED const Bench *bench)
{
    int guess = guess_of(net, input, bench);
    report_guess(net, input, guess, bench);
    return input->code < 0 ? 0 : input_step(input, guess);
}

static inline void stream_channels(const Net *net, int turn, SHARED Bench *bench)
{
    int neurons = net->shape.channel_neurons, before = phase_start(net) % 4;
    int neuron = this_lane() - before;
    bool is_channel = neuron >= 0 && neuron < neurons;
    Tile tile =
        tile_at(net, 0, phase_start(net) - before, (neurons + 6) / 4, (before + neurons + 3) / 4);
    Input input = input_at(net, is_channel ? neuron : 0);
    Volley volley = start_volley(net, turn, true, bench);
    int32_t potential = sum_volley(net, 0, &tile, true, &volley, bench);
    if (is_channel)
        bench->potentials[neuron] = potential;
    synchronise();
    learn_volley(net, &tile, is_channel ? guess_and_step(net, &input, bench) : 0, &volley, bench);
}

// Returns the ring's new turn.
static inline int shift_ring(const Net *net, int turn, SHARED Bench *bench)
{
    turn = (turn > 0 ? turn : net->shape.chunks) - net->shape.field_chunks;
    FOR_LANES (chunk, net->shape.field_chunks, TICK_LANES)
        bench->words[turn + chunk] = 0;
    if (this_lane() == 0)
        bench->source_count = 0;
    synchronise();
    fire_inputs(net, turn, true, bench);
    return turn;
}

static inline void record_ring(const Net *net, int turn, SHARED const Bench *bench)
{
    FOR_LANES (word, net->shape.chunks, TICK_LANES)
        for (int layer = 0; layer < RNN_LAYERS; layer++)
            spikes_in(net, layer, net->shape.slot)[chunk_at(net, turn, word)] = bench->words[word];
}

static inline int next_in_cycle(int place, int length)
{
    return place + 1 < length ? place + 1 : 0;
}

KERNEL(TICK_LANES) rnn_stream(NET_PARAMETERS)
{
    GROUP_VARIABLE Bench bench;
    Net net = THIS_NET();
    net.streams = true;
    lay_out_bench(&net, source_spikes(&net, 0), 0, &bench);
    int turn = 0, left = shape.row_count;
    do {
        stream_channels(&net, turn, &bench);
        turn = shift_ring(&net, turn, &bench);
        if (left <= shape.refractory)
            record_ring(&net, turn, &bench);
        net.shape.row++;
        net.shape.slot = next_in_cycle(net.shape.slot, shape.refractory);
        net.shape.phase = next_in_cycle(net.shape.phase, shape.phases);
    } while (--left > 0);
}

// ---- Forgetting ----

static inline uint32_t forget_quad(const Net *net, int layer, uint32_t index, uint32_t before)
{
    uint32_t row_quads = row_bytes(net) / 4, after = 0;
    int source = (int)(index / row_quads), column = (int)(index % row_quads) * 4;
    int chunk = net->tables[net->shape.own_chunks + column / RNN_CHUNK];
    int first_near = near_chunk(net, layer, chunk) * RNN_CHUNK + column % RNN_CHUNK;
    for (int i = 0; i < 4; i++) {
        int counter = byte_of(before, i), goal = source == first_near + i ? net->shape.bound : 0;
        counter += CLAMP(goal - counter, -net->shape.forgotten, net->shape.forgotten);
        after |= (uint32_t)(counter & 0xff) << 8 * i;
    }
    return after;
}

// A series' groups share the work.
KERNEL(TICK_LANES) rnn_forget(NET_PARAMETERS)
{
    Net net = THIS_NET();
    uint32_t first = this_group() % shape.groups * TICK_LANES + this_lane();
    for (int layer = 0; layer < shape.kept_layers; layer++) {
        GLOBAL uint32_t *quads = (GLOBAL uint32_t *)(net.counters + layer * layer_bytes(&net));
        for (uint32_t i = first; i < layer_bytes(&net) / 4; i += shape.groups * TICK_LANES)
            quads[i] = forget_quad(&net, layer, i, quads[i]);
    }
}
