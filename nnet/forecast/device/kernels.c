// The tick of network/backend.h on a device, for any number of series at once.
//
// A group works on one chunk of targets. Its lanes form 32 *slices* of 8. A slice takes every 32nd
// word of the sources' spikes, and for each spike moves the chunk's 32 counters in that row, which
// are one sector of memory, as a word in each lane. So a counter is only ever touched by one lane.
#include "forecast/device/launch.h"
#include "forecast/network/plan.h"
#include "gpu/dialect.h"

enum { QUADS = RNN_CHUNK / 4, SLICES = TICK_LANES / QUADS };

// One series, at one tick.
typedef struct {
    TickShape shape;
    GLOBAL const int32_t *tables;
    GLOBAL const int16_t *betas;
    GLOBAL uint32_t *spikes;
    GLOBAL uint32_t *counters;
    GLOBAL int32_t *input_potentials; // of the whole input field
    GLOBAL const int16_t *codes;      // these three are the call's; the last two may be null
    GLOBAL int16_t *guesses;
    GLOBAL int32_t *potentials;
    int64_t row;
    int slot, earlier_slot, phase_start;
} Net;

// A group's own memory.
typedef struct {
    int32_t parts[SLICES][RNN_CHUNK]; // of the potentials
    int8_t fires[RNN_CHUNK], steps[RNN_CHUNK];
} Bench;

#define NET_PARAMETERS                                                                             \
    TickShape shape, GLOBAL const int32_t *tables, GLOBAL const int16_t *betas,                    \
        GLOBAL uint32_t *spikes, GLOBAL uint32_t *counters, GLOBAL int32_t *input_potentials,      \
        GLOBAL const int16_t *codes, GLOBAL int16_t *guesses, GLOBAL int32_t *potentials
#define THIS_NET()                                                                                 \
    this_net(shape, tables, betas, spikes, counters, input_potentials, codes, guesses, potentials)

static inline uint32_t row_words(const Net *net)
{
    return net->shape.own_count * QUADS;
}

static inline uint32_t layer_words(const Net *net)
{
    return net->shape.chunks * RNN_CHUNK * row_words(net);
}

static inline void set_row(Net *net, int64_t row)
{
    int64_t tick = net->shape.first_tick + row;
    net->row = row;
    net->slot = (int)(tick % net->shape.refractory);
    net->earlier_slot = (net->slot > 0 ? net->slot : net->shape.refractory) - 1;
    net->phase_start = (int)(tick % net->shape.phases) * net->shape.phase_neurons;
}

static inline Net this_net(NET_PARAMETERS)
{
    int64_t series = this_group() / shape.groups, rows = series * shape.rows;
    Net net;
    net.shape = shape;
    net.tables = tables;
    net.betas = betas;
    net.spikes = spikes + series * RNN_LAYERS * shape.refractory * shape.chunks;
    net.counters = counters + series * shape.kept_layers * layer_words(&net);
    net.input_potentials = input_potentials + series * shape.field_chunks * RNN_CHUNK;
    net.codes = codes + rows * shape.input_count;
    net.guesses = guesses ? guesses + rows * shape.channels : guesses;
    net.potentials = potentials ? potentials + rows * shape.channel_neurons : potentials;
    set_row(&net, shape.row);
    return net;
}

static inline bool is_delay_line(const Net *net)
{
    return net->shape.kept_layers == 1;
}

// Whether a chunk has some of the first `neurons` of the phase.
static inline bool meets_phase(const Net *net, int chunk, int neurons)
{
    return (chunk + 1) * RNN_CHUNK > net->phase_start &&
           chunk * RNN_CHUNK < net->phase_start + neurons;
}

// ---- Spikes ----

static inline GLOBAL uint32_t *spikes_in(const Net *net, int layer, int slot)
{
    return net->spikes + (layer * net->shape.refractory + slot) * net->shape.chunks;
}

static inline GLOBAL const uint32_t *source_spikes(const Net *net, int layer)
{
    return spikes_in(net, 1 - layer, layer == 0 ? net->earlier_slot : net->slot);
}

static inline int near_chunk(const Net *net, int layer, int chunk)
{
    return layer == 0 ? chunk - net->shape.field_chunks : chunk;
}

static inline bool is_refractory(const Net *net, int layer, int chunk, int neuron)
{
    uint32_t bits = 0;
    for (int slot = 0; slot < net->shape.refractory; slot++)
        bits |= spikes_in(net, layer, slot)[chunk];
    return bits >> neuron & 1;
}

// The spiking sources of a lane's slice.
typedef struct {
    GLOBAL const uint32_t *spikes;
    int chunk, chunks;
    uint32_t bits;
} Sources;

static inline Sources sources_of(const Net *net, int layer)
{
    Sources sources = {source_spikes(net, layer), this_lane() / QUADS - SLICES, net->shape.chunks,
                       0};
    return sources;
}

// Negative after the last.
static inline int next_source(Sources *sources)
{
    while (!sources->bits) {
        sources->chunk += SLICES;
        if (sources->chunk >= sources->chunks)
            return -1;
        sources->bits = sources->spikes[sources->chunk];
    }
    int source = sources->chunk * RNN_CHUNK + lowest_bit(sources->bits);
    sources->bits &= sources->bits - 1;
    return source;
}

// ---- Synapses ----

static inline int own_place(const Net *net, int chunk)
{
    return net->tables[net->shape.owns + chunk];
}

static inline GLOBAL uint32_t *quad_at(const Net *net, int layer, int source, int own, int quad)
{
    return net->counters + (int64_t)layer * layer_words(net) +
           (source * row_words(net) + own * QUADS + quad);
}

static inline int gain_of(const Net *net, uint32_t quad, int place)
{
    return net->tables[byte_of(quad, place) & (RNN_GAINS - 1)];
}

static inline void sum_slice(const Net *net, int layer, int own, SHARED Bench *bench)
{
    int quad = this_lane() % QUADS;
    GLOBAL const int32_t *offsets =
        net->tables + net->shape.source_offsets + layer * net->shape.chunks * RNN_CHUNK;
    int column = net->tables[net->shape.chunk_offsets + own] + 4 * quad;
    int32_t sums[4] = {0, 0, 0, 0};
    Sources sources = sources_of(net, layer);
    for (int source; (source = next_source(&sources)) >= 0;) {
        uint32_t counters = *quad_at(net, layer, source, own, quad);
        GLOBAL const int16_t *betas = net->betas + (offsets[source] + column);
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums[i] += gain_of(net, counters, i) * betas[i];
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        bench->parts[this_lane() / QUADS][4 * quad + i] = sums[i];
}

static inline int32_t near_weight(const Net *net, int layer, int chunk, int neuron)
{
    int near = near_chunk(net, layer, chunk);
    if (near < 0 || !(source_spikes(net, layer)[near] >> neuron & 1))
        return 0;
    uint32_t quad =
        *quad_at(net, layer, near * RNN_CHUNK + neuron, own_place(net, chunk), neuron / 4);
    return gain_of(net, quad, neuron % 4) * net->shape.near_beta;
}

static inline uint32_t as_byte(int counter, int place)
{
    return (uint32_t)(counter & 0xff) << 8 * place;
}

static inline void learn_slice(const Net *net, int layer, int own, SHARED const Bench *bench)
{
    int quad = this_lane() % QUADS, bound = net->shape.bound;
    uint32_t steps = 0;
    for (int i = 0; i < 4; i++)
        steps |= as_byte(bench->steps[4 * quad + i], i);
    Sources sources = sources_of(net, layer);
    for (int source; steps && (source = next_source(&sources)) >= 0;) {
        GLOBAL uint32_t *counters = quad_at(net, layer, source, own, quad);
        uint32_t before = *counters, after = 0;
        for (int i = 0; i < 4; i++)
            after |= as_byte(CLAMP(byte_of(before, i) + byte_of(steps, i), -bound, bound), i);
        *counters = after;
    }
}

// Records the bench's spikes, and takes its steps if the chunk `may_learn`.
static inline void settle(const Net *net, int layer, int chunk, bool may_learn,
                          SHARED const Bench *bench)
{
    if (this_lane() == 0) {
        uint32_t fired = 0;
        for (int neuron = 0; neuron < RNN_CHUNK; neuron++)
            fired |= (uint32_t)bench->fires[neuron] << neuron;
        spikes_in(net, layer, net->slot)[chunk] = fired;
    }
    if (net->shape.learns && may_learn)
        learn_slice(net, layer, own_place(net, chunk), bench);
}

// ---- A pass ----

static inline void weigh_neuron(const Net *net, int layer, int chunk, SHARED Bench *bench)
{
    int neuron = this_lane();
    int32_t potential = near_weight(net, layer, chunk, neuron);
    for (int slice = 0; slice < SLICES; slice++)
        potential += bench->parts[slice][neuron];
    if (near_chunk(net, layer, chunk) < 0) {
        net->input_potentials[chunk * RNN_CHUNK + neuron] = potential;
        return;
    }
    bool rests = is_refractory(net, layer, chunk, neuron);
    bool fires = !rests && potential > net->shape.threshold;
    bench->fires[neuron] = (int8_t)fires;
    bench->steps[neuron] = (int8_t)(fires - rests);
}

// In the input field this only sums, since a guess needs the potentials of several chunks.
static inline void pass_into(const Net *net, int layer, int chunk, SHARED Bench *bench)
{
    int own = own_place(net, chunk), near = near_chunk(net, layer, chunk);
    bool sums = own >= 0 && (near < 0 ? meets_phase(net, chunk, net->shape.channel_neurons)
                                      : !is_delay_line(net));
    if (sums)
        sum_slice(net, layer, own, bench);
    synchronise();
    if (sums && this_lane() < RNN_CHUNK)
        weigh_neuron(net, layer, chunk, bench);
    synchronise();
    if (near >= 0 && sums)
        settle(net, layer, chunk, true, bench);
    else if (near >= 0 && is_delay_line(net) && this_lane() == 0)
        spikes_in(net, layer, net->slot)[chunk] = source_spikes(net, layer)[near];
}

// ---- The input field ----

static inline int best_window(GLOBAL const int32_t *potentials, int codes, int width)
{
    int best = 0;
    int64_t lead = 0; // of the window at `code` over the best
    for (int code = 1; code < codes; code++) {
        lead += (int64_t)potentials[code + width - 1] - potentials[code - 1];
        best = lead > 0 ? code : best;
        lead = MIN(lead, 0);
    }
    return best;
}

// For a neuron of a channel, counted from the start of the phase. Reports to the caller too.
static inline int guess_channel(const Net *net, GLOBAL const int32_t *input, int neuron)
{
    GLOBAL const int32_t *potentials = net->input_potentials + net->phase_start;
    int guess =
        best_window(potentials + input[INPUT_FIRST], input[INPUT_CODES], input[INPUT_WIDTH]);
    if (net->guesses && neuron == input[INPUT_FIRST])
        net->guesses[net->row * net->shape.channels + input[INPUT_INDEX]] = (int16_t)guess;
    if (net->potentials)
        net->potentials[net->row * net->shape.channel_neurons + neuron] = potentials[neuron];
    return guess;
}

static inline bool is_in_window(GLOBAL const int32_t *input, int code, int neuron)
{
    return (uint32_t)(neuron - input[INPUT_FIRST] - code) < (uint32_t)input[INPUT_WIDTH];
}

static inline void feed_neuron(const Net *net, int chunk, SHARED Bench *bench)
{
    int lane = this_lane(), neuron = chunk * RNN_CHUNK + lane - net->phase_start;
    bool fires = false;
    int step = !is_delay_line(net) && is_refractory(net, 0, chunk, lane) ? -1 : 0;
    if (neuron >= 0 && neuron < net->shape.input_neurons) {
        GLOBAL const int32_t *input = net->tables + net->shape.inputs + neuron * INPUT_FIELDS;
        int code = net->codes[net->row * net->shape.input_count + input[INPUT_INDEX]];
        int guess = neuron < net->shape.channel_neurons ? guess_channel(net, input, neuron) : code;
        fires = is_in_window(input, code < 0 ? guess : code, neuron);
        if (code >= 0)
            step = fires ? 1 : -is_in_window(input, guess, neuron);
    }
    bench->fires[lane] = (int8_t)fires;
    bench->steps[lane] = (int8_t)step;
}

static inline void feed(const Net *net, int chunk, SHARED Bench *bench)
{
    if (this_lane() < RNN_CHUNK)
        feed_neuron(net, chunk, bench);
    synchronise();
    bool is_kept = !is_delay_line(net) || meets_phase(net, chunk, net->shape.channel_neurons);
    settle(net, 0, chunk, is_kept && own_place(net, chunk) >= 0, bench);
    synchronise();
}

// ---- Forgetting ----

static inline uint32_t forget_quad(const Net *net, int layer, uint32_t index, uint32_t before)
{
    int source = (int)(index / row_words(net)), column = (int)(index % row_words(net));
    int chunk = net->tables[net->shape.own_chunks + column / QUADS];
    int first_near = near_chunk(net, layer, chunk) * RNN_CHUNK + column % QUADS * 4;
    uint32_t after = 0;
    for (int i = 0; i < 4; i++) {
        int counter = byte_of(before, i), goal = source == first_near + i ? net->shape.bound : 0;
        after |= as_byte(counter + (counter < goal) - (counter > goal), i);
    }
    return after;
}

// A series' groups share the work.
static inline void forget(const Net *net)
{
    uint32_t first = this_group() % net->shape.groups * TICK_LANES + this_lane();
    for (int layer = 0; layer < net->shape.kept_layers; layer++) {
        GLOBAL uint32_t *quads = quad_at(net, layer, 0, 0, 0);
        for (uint32_t i = first; i < layer_words(net); i += net->shape.groups * TICK_LANES)
            quads[i] = forget_quad(net, layer, i, quads[i]);
    }
}

// ---- Kernels ----

// A group for each chunk.
KERNEL(TICK_LANES) rnn_pass(NET_PARAMETERS)
{
    GROUP_VARIABLE Bench bench;
    Net net = THIS_NET();
    pass_into(&net, shape.layer, this_group() % shape.groups, &bench);
}

// A group for each chunk of the input field. It ends the pass into layer 0.
KERNEL(TICK_LANES) rnn_feed(NET_PARAMETERS)
{
    GROUP_VARIABLE Bench bench;
    Net net = THIS_NET();
    feed(&net, this_group() % shape.groups, &bench);
}

KERNEL(TICK_LANES) rnn_forget(NET_PARAMETERS)
{
    Net net = THIS_NET();
    forget(&net);
}

// The rest of a delay line's tick, once the phase's inputs have fired.
static inline void shift_spikes(const Net *net)
{
    GLOBAL uint32_t *fired = spikes_in(net, 0, net->slot);
    FOR_LANES (chunk, net->shape.chunks, TICK_LANES) {
        int near = near_chunk(net, 0, chunk);
        if (!meets_phase(net, chunk, net->shape.input_neurons))
            fired[chunk] = near < 0 ? 0 : source_spikes(net, 0)[near];
    }
    synchronise();
    FOR_LANES (chunk, net->shape.chunks, TICK_LANES)
        spikes_in(net, 1, net->slot)[chunk] = fired[chunk];
}

// One group runs many whole ticks of a delay line that lies on one rank.
KERNEL(TICK_LANES) rnn_stream(NET_PARAMETERS)
{
    GROUP_VARIABLE Bench bench;
    Net net = THIS_NET();
    for (int64_t row = shape.row; row < shape.row + shape.row_count; row++) {
        set_row(&net, row);
        int chunk = net.phase_start / RNN_CHUNK;
        do
            pass_into(&net, 0, chunk, &bench);
        while (meets_phase(&net, ++chunk, shape.channel_neurons));
        chunk = net.phase_start / RNN_CHUNK;
        do
            feed(&net, chunk, &bench);
        while (meets_phase(&net, ++chunk, shape.input_neurons));
        shift_spikes(&net);
        if (shape.learns && shape.forget_every > 0 &&
            (shape.first_tick + row + 1) % shape.forget_every == 0)
            forget(&net);
        synchronise();
    }
}
