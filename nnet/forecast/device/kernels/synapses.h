// Sums and learns the synapses from all spiking sources to a *tile* of neighbouring targets.
//
// The group lists the sources on its bench, a part at a time. Its lanes form *slices*, which take
// the sources in turn. A slice moves the tile's counters in a row, with a *quad* of four in each
// lane. Between summing and learning, lane i stands for the tile's neuron i.
//
// A few groups leave a device waiting on each load and branch, so the loops over sources start all
// their loads first, and have no branch. Every lane calls each function that synchronises, whether
// it has work or not.
#pragma once

#include "forecast/device/kernels/net.h"

enum { FLIGHT = 8 }; // sources that a lane loads at once
enum { MOST_SLICES = 32 };

// A lane's view of a tile.
typedef struct {
    GLOBAL uint32_t *counters; // its quad, from source 0
    GLOBAL const int16_t *betas;
    int quad, quads, slice, slices;
    bool has_quad;
} Tile;

// It starts at a multiple of 4 neurons, and has room for some quads, of which it uses the first.
// Those lie in own chunks of one field, or it uses none.
static inline Tile tile_at(const Net *net, int layer, int first, int quads, int used)
{
    Tile tile;
    tile.quads = quads;
    tile.quad = this_lane() % quads;
    tile.slice = this_lane() / quads;
    tile.slices = MIN(TICK_LANES / quads, MOST_SLICES);
    tile.has_quad = tile.quad < used && tile.slice < tile.slices;
    int own = MAX(own_place(net, first / RNN_CHUNK), 0), column = first % RNN_CHUNK + 4 * tile.quad;
    tile.counters = (GLOBAL uint32_t *)(net->counters + layer * layer_bytes(net)) +
                    (own * RNN_CHUNK + column) / 4;
    tile.betas = net->betas + (net->tables[net->shape.chunk_offsets + own] + column);
    return tile;
}

static inline GLOBAL uint32_t *quad_from(const Net *net, const Tile *tile, uint32_t source)
{
    return tile->counters + source * ((uint32_t)row_bytes(net) / 4);
}

static inline int gain_of(int counter, SHARED const Bench *bench)
{
    return bench->gains[counter & (RNN_GAINS - 1)];
}

// ---- Listing ----

typedef struct {
    int turn;  // the bench's words are a ring, in which chunk 0 has this place
    int start; // of this lane's sources among all; negative if the group lists none
    int first; // of the part that is listed
    int count; // of all
} Volley;

static inline int chunk_at(const Net *net, int turn, int word)
{
    return word - turn + (word < turn ? net->shape.chunks : 0);
}

// The bench's count is 0 until then.
static inline Volley start_volley(const Net *net, int turn, bool is_wanted, SHARED Bench *bench)
{
    int count = 0;
    FOR_LANES (word, is_wanted ? net->shape.chunks : 0, TICK_LANES)
        count += count_ones(bench->words[word]);
    Volley volley = {turn, count > 0 ? (int)fetch_add(&bench->source_count, count) : -1, 0, 0};
    return volley;
}

static inline void list_part(const Net *net, const Volley *volley, SHARED Bench *bench)
{
    if (volley->start < 0 || volley->first < 0)
        return;
    uint32_t place = volley->start - volley->first;
    FOR_LANES (word, net->shape.chunks, TICK_LANES) {
        int first = chunk_at(net, volley->turn, word) * RNN_CHUNK;
        ROLLED
        for (uint32_t bits = bench->words[word]; bits; bits &= bits - 1, place++) {
            int neuron = first + lowest_bit(bits);
            if (place < LISTED_SOURCES)
                bench->sources[place].neuron = neuron;
        }
    }
}

static inline int listed(const Volley *volley)
{
    return MIN(volley->count - volley->first, LISTED_SOURCES);
}

// ---- Summing ----

static inline void sum_part(const Net *net, const Tile *tile, int count, int32_t *sums,
                            SHARED const Bench *bench)
{
    ROLLED
    for (int first = tile->slice; first < count; first += FLIGHT * tile->slices) {
        uint32_t quads[FLIGHT];
        int betas[FLIGHT][4];
#pragma unroll
        for (int k = 0; k < FLIGHT; k++) {
            int index = first + k * tile->slices;
            Source source = bench->sources[index < count ? index : first];
            // A counter of 0 has no gain.
            quads[k] = *quad_from(net, tile, source.neuron) & (index < count ? ~0U : 0);
#pragma unroll
            for (int i = 0; i < 4; i++)
                betas[k][i] = (tile->betas + source.beta_offset)[i];
        }
#pragma unroll
        for (int k = 0; k < FLIGHT; k++)
#pragma unroll
            for (int i = 0; i < 4; i++)
                sums[i] += gain_of(byte_of(quads[k], i), bench) * betas[k][i];
    }
}

static inline int32_t gather_parts(const Tile *tile, SHARED const Bench *bench)
{
    int32_t potential = 0;
#pragma unroll
    for (int slice = 0; slice < MOST_SLICES; slice++)
        potential += bench->parts[MIN(slice, tile->slices - 1) * 4 * tile->quads + this_lane()] &
                     -(slice < tile->slices);
    return potential;
}

// Returns the potential of the lane's neuron, but for its near source, if the group `sums`. Leaves
// the volley's last part listed.
static inline int32_t sum_volley(const Net *net, int layer, const Tile *tile, bool sums,
                                 Volley *volley, SHARED Bench *bench)
{
    GLOBAL const int32_t *offsets =
        net->tables + net->shape.source_offsets + layer * net->shape.chunks * RNN_CHUNK;
    int32_t own[4] = {0, 0, 0, 0};
    volley->first = -LISTED_SOURCES;
    do {
        volley->first += LISTED_SOURCES;
        list_part(net, volley, bench);
        synchronise();
        volley->count = (int)bench->source_count;
        FOR_LANES (i, sums ? listed(volley) : 0, TICK_LANES)
            bench->sources[i].beta_offset = offsets[bench->sources[i].neuron];
        synchronise();
        sum_part(net, tile, sums && tile->has_quad ? listed(volley) : 0, own, bench);
#pragma unroll
        for (int i = 0; i < 4; i++)
            bench->parts[4 * this_lane() + i] = own[i];
        synchronise();
    } while (volley->first + LISTED_SOURCES < volley->count);
    return this_lane() < 4 * tile->quads ? gather_parts(tile, bench) : 0;
}

// ---- Learning ----

// For each counter of a quad, in its byte.
typedef struct {
    uint32_t rises, falls; // 0 or 1
    uint32_t ends;         // the bound that it moves towards
} Steps;

static inline Steps steps_of(const Net *net, const Tile *tile, SHARED const Bench *bench)
{
    Steps steps = {0, 0, 0};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int8_t step = bench->steps[4 * tile->quad + i];
        steps.rises |= (uint32_t)(step > 0) << 8 * i;
        steps.falls |= (uint32_t)(step < 0) << 8 * i;
        steps.ends |= (uint32_t)(step * net->shape.bound & 0xff) << 8 * i;
    }
    return steps;
}

// Seven bits tell counters apart, and with the eighth flipped no step carries into the next byte.
static inline uint32_t take_steps(uint32_t quad, Steps steps)
{
    uint32_t low = 0x7f7f7f7f, may_move = (((quad ^ steps.ends) & low) + low) >> 7;
    return ((quad ^ ~low) + (steps.rises & may_move) - (steps.falls & may_move)) ^ ~low;
}

// Past the end a lane takes its first source again, and stores the same quad twice.
static inline void learn_part(const Net *net, const Tile *tile, Steps steps, int count,
                              SHARED const Bench *bench)
{
    ROLLED
    for (int first = tile->slice; first < count; first += FLIGHT * tile->slices) {
        GLOBAL uint32_t *places[FLIGHT];
        uint32_t quads[FLIGHT];
#pragma unroll
        for (int k = 0; k < FLIGHT; k++) {
            int index = first + k * tile->slices;
            places[k] = quad_from(net, tile, bench->sources[index < count ? index : first].neuron);
            quads[k] = *places[k];
        }
#pragma unroll
        for (int k = 0; k < FLIGHT; k++)
            *places[k] = take_steps(quads[k], steps);
    }
}

// Follows sum_volley, and takes the parts from the last back. The step, of the counters into the
// lane's neuron, is -1, 0 or 1.
static inline void learn_volley(const Net *net, const Tile *tile, int step, Volley *volley,
                                SHARED Bench *bench)
{
    bench->steps[this_lane()] = (int8_t)step;
    synchronise();
    Steps steps = steps_of(net, tile, bench);
    bool learns = net->shape.learns && tile->has_quad && (steps.rises | steps.falls);
    do {
        learn_part(net, tile, steps, learns ? listed(volley) : 0, bench);
        synchronise();
        volley->first -= LISTED_SOURCES;
        list_part(net, volley, bench);
        synchronise();
    } while (volley->first >= 0);
}
