// One series of a network at one tick, as a group of lanes sees it.
#pragma once

#include "forecast/device/launch.h"
#include "forecast/network/plan.h"
#include "gpu/dialect.h"

typedef struct {
    TickShape shape;
    GLOBAL const int32_t *tables;
    GLOBAL const int16_t *betas;
    GLOBAL uint32_t *spikes;
    GLOBAL int8_t *counters;
    // What the pass into layer 0 leaves for the feed: its sources, and the input field's sums.
    GLOBAL uint32_t *earlier_spikes;
    GLOBAL int32_t *input_potentials;
    GLOBAL const int16_t *codes; // these three are the call's; the last two may be null
    GLOBAL int16_t *guesses;
    GLOBAL int32_t *potentials;
    bool streams; // so the channels' sums are on the bench, and not in input_potentials
} Net;

#define NET_PARAMETERS                                                                             \
    TickShape shape, GLOBAL const int32_t *tables, GLOBAL const int16_t *betas,                    \
        GLOBAL uint32_t *spikes, GLOBAL int8_t *counters, GLOBAL uint32_t *earlier_spikes,         \
        GLOBAL int32_t *input_potentials, GLOBAL const int16_t *codes, GLOBAL int16_t *guesses,    \
        GLOBAL int32_t *potentials
#define THIS_NET()                                                                                 \
    this_net(shape, tables, betas, spikes, counters, earlier_spikes, input_potentials, codes,      \
             guesses, potentials)

enum { LISTED_SOURCES = 512 };

typedef struct __attribute__((aligned(8))) {
    uint32_t neuron, beta_offset;
} Source;

// A group's own memory.
typedef struct {
    Source sources[LISTED_SOURCES];
    uint32_t words[RNN_MOST_CHUNKS]; // the sources' spikes
    int32_t parts[4 * TICK_LANES];   // of the potentials, from each slice
    int32_t potentials[TICK_LANES];  // of the channels, in rnn_stream
    uint32_t source_count, fired;
    int8_t steps[TICK_LANES];
    int8_t gains[RNN_GAINS];
} Bench;

static inline int row_bytes(const Net *net)
{
    return net->shape.own_count * RNN_CHUNK;
}

static inline int64_t layer_bytes(const Net *net)
{
    return (int64_t)net->shape.chunks * RNN_CHUNK * row_bytes(net);
}

static inline Net this_net(NET_PARAMETERS)
{
    int64_t series = this_group() / shape.groups, rows = series * shape.rows;
    Net net;
    net.shape = shape;
    net.tables = tables;
    net.betas = betas;
    net.spikes = spikes + series * RNN_LAYERS * shape.refractory * shape.chunks;
    net.counters = counters + series * shape.kept_layers * layer_bytes(&net);
    net.earlier_spikes = earlier_spikes + series * shape.chunks;
    net.input_potentials = input_potentials + series * shape.field_chunks * RNN_CHUNK;
    net.codes = codes + rows * shape.input_count;
    net.guesses = guesses ? guesses + rows * shape.channels : guesses;
    net.potentials = potentials ? potentials + rows * shape.channel_neurons : potentials;
    net.streams = false;
    return net;
}

static inline bool is_delay_line(const Net *net)
{
    return net->shape.kept_layers == 1;
}

static inline int phase_start(const Net *net)
{
    return net->shape.phase * net->shape.phase_neurons;
}

static inline int own_place(const Net *net, int chunk)
{
    return net->tables[net->shape.owns + chunk];
}

static inline int near_chunk(const Net *net, int layer, int chunk)
{
    return layer == 0 ? chunk - net->shape.field_chunks : chunk;
}

static inline GLOBAL uint32_t *spikes_in(const Net *net, int layer, int slot)
{
    return net->spikes + (layer * net->shape.refractory + slot) * net->shape.chunks;
}

static inline GLOBAL const uint32_t *source_spikes(const Net *net, int layer)
{
    int slot = net->shape.slot, earlier = (slot > 0 ? slot : net->shape.refractory) - 1;
    return spikes_in(net, 1 - layer, layer == 0 ? earlier : slot);
}

// The chunks before `first` start with no spikes.
static inline void lay_out_bench(const Net *net, GLOBAL const uint32_t *spikes, int first,
                                 SHARED Bench *bench)
{
    if (this_lane() == 0)
        bench->source_count = bench->fired = 0;
    int gain = net->tables[this_lane() % RNN_GAINS];
    FOR_LANES (chunk, net->shape.chunks, TICK_LANES)
        bench->words[chunk] = chunk < first ? 0 : spikes[chunk];
    if (this_lane() < RNN_GAINS)
        bench->gains[this_lane()] = (int8_t)gain;
    synchronise();
}
