// Sums and learns the synapses from all spiking sources to a *tile* of neighbouring targets.
//
// The group lists the sources on its bench, a part at a time. Its lanes form *slices* as wide as
// the tile, which take the sources in turn, so that a slice moves neighbouring counters of one row.
// Every lane calls each function that synchronises, whether it has work or not.
#pragma once

#include "forecast/device/kernels/net.h"

// So many loads of a lane are in flight at once.
enum { FLIGHT = 8 };

// A lane's share of the synapses into one neuron.
typedef struct {
    GLOBAL int8_t *counters; // from source 0
    GLOBAL const int16_t *betas;
    int near;          // source, or negative
    int place;         // in the tile
    int slice, slices; // a lane that is left over has slice == slices
} Target;

// The tile's chunks are own ones of one field, unless the lane will neither sum nor learn.
static inline Target target_in(const Net *net, int layer, int first, int width)
{
    int own = MAX(own_place(net, first / RNN_CHUNK), 0), place = this_lane() % width;
    int column = first % RNN_CHUNK + place;
    Target target = {net->counters + layer * layer_bytes(net) + own * RNN_CHUNK + column,
                     net->betas + net->tables[net->shape.chunk_offsets + own] + column,
                     near_chunk(net, layer, first / RNN_CHUNK) * RNN_CHUNK + column,
                     place,
                     this_lane() / width,
                     TICK_LANES / width};
    return target;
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
    int place = volley->start - volley->first;
    FOR_LANES (word, net->shape.chunks, TICK_LANES) {
        int first = chunk_at(net, volley->turn, word) * RNN_CHUNK;
        for (uint32_t bits = bench->words[word]; bits; bits &= bits - 1, place++)
            if ((uint32_t)place < LISTED_SOURCES)
                bench->sources[place].neuron = first + lowest_bit(bits);
    }
}

static inline int listed(const Volley *volley)
{
    return MIN(volley->count - volley->first, LISTED_SOURCES);
}

static inline int next_source(const Target *target, int index, int ahead)
{
    return index + ahead * target->slices;
}

// ---- Summing ----

static inline int32_t sum_part(const Net *net, const Target *target, int count,
                               SHARED const Bench *bench)
{
    int32_t sum = 0;
    ROLLED
    for (int i = target->slice; i < count; i = next_source(target, i, FLIGHT)) {
        int counters[FLIGHT], betas[FLIGHT], nears[FLIGHT];
#pragma unroll
        for (int k = 0; k < FLIGHT; k++) {
            Source source = bench->sources[MIN(next_source(target, i, k), count - 1)];
            counters[k] = target->counters[(int64_t)source.neuron * row_bytes(net)];
            betas[k] = target->betas[source.beta_offset];
            nears[k] = source.neuron == target->near ? net->shape.near_beta : 0;
        }
#pragma unroll
        for (int k = 0; k < FLIGHT; k++)
            if (next_source(target, i, k) < count)
                sum += bench->gains[counters[k] & (RNN_GAINS - 1)] * (betas[k] + nears[k]);
    }
    return sum;
}

// Leaves the tile's potentials on the bench if it `sums`, and the volley's last part listed.
static inline void sum_volley(const Net *net, int layer, const Target *target, bool sums,
                              Volley *volley, SHARED Bench *bench)
{
    GLOBAL const int32_t *offsets =
        net->tables + net->shape.source_offsets + layer * net->shape.chunks * RNN_CHUNK;
    bench->potentials[this_lane()] = 0;
    volley->first = -LISTED_SOURCES;
    do {
        volley->first += LISTED_SOURCES;
        list_part(net, volley, bench);
        synchronise();
        volley->count = (int)bench->source_count;
        FOR_LANES (i, sums ? listed(volley) : 0, TICK_LANES)
            bench->sources[i].beta_offset = offsets[bench->sources[i].neuron];
        synchronise();
        if (sums && target->slice < target->slices)
            fetch_add((SHARED uint32_t *)bench->potentials + target->place,
                      (uint32_t)sum_part(net, target, listed(volley), bench));
        synchronise();
    } while (volley->first + LISTED_SOURCES < volley->count);
}

// ---- Learning ----

static inline void learn_part(const Net *net, const Target *target, int step, int count,
                              SHARED const Bench *bench)
{
    int end = step * net->shape.bound;
    ROLLED
    for (int i = target->slice; i < count; i = next_source(target, i, FLIGHT)) {
        GLOBAL int8_t *places[FLIGHT];
        int counters[FLIGHT];
#pragma unroll
        for (int k = 0; k < FLIGHT; k++) {
            int index = next_source(target, i, k),
                source = bench->sources[MIN(index, count - 1)].neuron;
            places[k] = target->counters + (int64_t)source * row_bytes(net);
            counters[k] = index < count ? *places[k] : end;
        }
#pragma unroll
        for (int k = 0; k < FLIGHT; k++)
            if (counters[k] != end)
                *places[k] = (int8_t)(counters[k] + step);
    }
}

// Follows sum_volley, and takes the parts from the last back. A step is -1, 0 or 1.
static inline void learn_volley(const Net *net, const Target *target, int step, Volley *volley,
                                SHARED Bench *bench)
{
    do {
        if (step && net->shape.learns && target->slice < target->slices)
            learn_part(net, target, step, listed(volley), bench);
        synchronise();
        volley->first -= LISTED_SOURCES;
        list_part(net, volley, bench);
        synchronise();
    } while (volley->first >= 0);
}
