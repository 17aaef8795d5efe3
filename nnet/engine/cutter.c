#include "engine/cutter.h"

#include "common/memory.h"
#include "engine/bundles.h"
#include "mapping/audience.h"

#include <string.h>

enum { SIZE_CLASSES = 32 };

typedef struct {
    int last_reader; // a layer; the count of layers if the values must last to the cycle's end
    bool is_delayed, drops_zero_samples;
} Lifetime;

struct Cutter {
    const Network *network;
    Mapping *mapping;
    Audiences audiences;
    Lifetime *lifetimes; // by layer
};

// ---- Lifetimes ----

static void find_last_readers(const Network *network, Lifetime *lifetimes)
{
    int layers = network_layer_count(network);
    g_autofree int *readers = ZEROED_NEW(int, 2L * network->neuron_count);
    int *by_source = readers + network->neuron_count;
    for (int index = 0; index < layers; index++) {
        const Layer *layer = network_layer(network, index);
        for (long k = 0, count = layer_source_count(layer); k < count; k++)
            by_source[layer->sources[k]] = index;
    }
    for (int i = 0; i < network->output_count; i++)
        by_source[network->outputs[i]] = layers;
    for (int index = 0; index < layers; index++) {
        const Layer *layer = network_layer(network, index);
        Lifetime *lifetime = &lifetimes[index];
        lifetime->last_reader = index;
        for (int neuron = layer->first; neuron < layer->first + layer->count; neuron++) {
            lifetime->is_delayed |= by_source[~neuron] > 0;
            lifetime->last_reader = MAX(lifetime->last_reader, by_source[neuron]);
        }
        if (lifetime->is_delayed)
            lifetime->last_reader = layers;
    }
}

static bool keeps_zero(const Layer *layer)
{
    for (int i = 0; i < layer->count; i++)
        if (activation_apply(&layer->activation, layer->skips_zero_sums ? 0 : layer->bias[i]) != 0)
            return false;
    return true;
}

static void place_zero_checks(const Network *network, Lifetime *lifetimes)
{
    int layers = network_layer_count(network), first = layers - 1;
    if (network->has_feedback || network->readout.kind != READOUT_PLAIN)
        return;
    while (first > 1 && keeps_zero(network_layer(network, first)))
        first--;
    for (int index = 0, read_until = 0; index + 2 < layers; index++) {
        lifetimes[index].drops_zero_samples = index >= first && read_until <= index;
        read_until = MAX(read_until, lifetimes[index].last_reader);
    }
}

Cutter *cutter_new(const Network *network, const Mapping *mapping)
{
    Cutter *cutter = g_new(Cutter, 1);
    cutter->network = network;
    cutter->mapping = mapping_new(network, mapping ? mapping->parts : 1);
    if (mapping)
        memcpy(cutter->mapping->owners + network->input_count,
               mapping->owners + network->input_count,
               (network->neuron_count - network->input_count) * sizeof(Part));
    cutter->audiences = audiences_of(network, cutter->mapping);
    for (int i = 0; i < network->output_count; i++)
        audience_add(&cutter->audiences, network->outputs[i], 0);
    cutter->lifetimes = ZEROED_NEW(Lifetime, network_layer_count(network));
    find_last_readers(network, cutter->lifetimes);
    place_zero_checks(network, cutter->lifetimes);
    return cutter;
}

void cutter_free(Cutter *cutter)
{
    mapping_free(cutter->mapping);
    audiences_clear(&cutter->audiences);
    g_free(cutter->lifetimes);
    g_free(cutter);
}

bool cutter_drops_samples(const Cutter *cutter)
{
    for (int index = 0; index < network_layer_count(cutter->network); index++)
        if (cutter->lifetimes[index].drops_zero_samples)
            return true;
    return false;
}

// ---- One shard ----

typedef struct {
    const Cutter *cutter;
    int part;
    Shard *shard;
    int *slots;   // by source, so from -neuron_count on
    int *neurons; // each layer's own, from the layer's first on, as indices in the layer
    // Slots are handed out in powers of two, and reused once their last reader is done.
    GSList *free_slots[SIZE_CLASSES];
    GSList **ending; // by layer: the stages that it is the last to read
} Cut;

static int size_class(const Stage *stage)
{
    return (int)g_bit_storage(MAX(stage->slot_count, 1) - 1);
}

static int take_new_slots(Cut *cut, int count)
{
    cut->shard->slot_count += count;
    return cut->shard->slot_count - count;
}

static int take_slots(Cut *cut, const Stage *stage)
{
    GSList **list = &cut->free_slots[size_class(stage)];
    if (!*list)
        return take_new_slots(cut, 1 << size_class(stage));
    int first = ((const Stage *)(*list)->data)->first_slot;
    *list = g_slist_delete_link(*list, *list);
    return first;
}

static void release_slots(Cut *cut, int index)
{
    for (const GSList *link = cut->ending[index]; link; link = link->next) {
        GSList **list = &cut->free_slots[size_class(link->data)];
        *list = g_slist_prepend(*list, link->data);
    }
}

// A neuron that goes to or comes from a peer. Both ends list them by peer, then by number.
typedef struct {
    int peer, neuron;
} Crossing;

static int compare_crossings(const void *left, const void *right)
{
    return ((const Crossing *)left)->peer - ((const Crossing *)right)->peer;
}

static void find_crossings(const Cut *cut, const Layer *layer, GArray *sent, GArray *received)
{
    const Audiences *audiences = &cut->cutter->audiences;
    for (int neuron = layer->first; neuron < layer->first + layer->count; neuron++) {
        int owner = cut->cutter->mapping->owners[neuron], peer = -1;
        if (owner != cut->part && audience_has(audiences, neuron, cut->part))
            g_array_append_vals(received, &(Crossing){owner, neuron}, 1);
        while (owner == cut->part && (peer = audience_next(audiences, neuron, peer)) >= 0)
            if (peer != owner)
                g_array_append_vals(sent, &(Crossing){peer, neuron}, 1);
    }
    g_array_sort(sent, compare_crossings);
    g_array_sort(received, compare_crossings);
}

static void extend_routes(GArray *routes, int peer, int position)
{
    if (routes->len == 0 || g_array_index(routes, Route, routes->len - 1).peer != peer)
        g_array_append_vals(routes, &(Route){peer, position, 0}, 1);
    g_array_index(routes, Route, routes->len - 1).count++;
}

static void set_slot(Cut *cut, const Stage *stage, int neuron, int position)
{
    cut->slots[neuron] = stage->first_slot + position;
    cut->slots[~neuron] = stage->delay_slot + position;
}

static void choose_neurons(Cut *cut, const Layer *layer, Stage *stage)
{
    int *neurons = cut->neurons + layer->first;
    for (int i = 0; i < layer->count; i++)
        if (cut->cutter->mapping->owners[layer->first + i] == cut->part)
            neurons[stage->neuron_count++] = i;
    bundles_order(layer, neurons, stage->neuron_count);
    stage->activation = layer->activation;
    stage->skips_zero_sums = layer->skips_zero_sums;
}

static void lay_out_stage(Cut *cut, int index)
{
    const Layer *layer = network_layer(cut->cutter->network, index);
    const Lifetime *lifetime = &cut->cutter->lifetimes[index];
    Stage *stage = &cut->shard->stages[index];
    g_autoptr(GArray) sent = ARRAY_NEW(Crossing), received = ARRAY_NEW(Crossing);
    choose_neurons(cut, layer, stage);
    find_crossings(cut, layer, sent, received);
    stage->slot_count = stage->neuron_count + (int)received->len;
    stage->first_slot = take_slots(cut, stage);
    stage->delay_slot = lifetime->is_delayed ? take_new_slots(cut, stage->slot_count) : -1;
    stage->drops_zero_samples = lifetime->drops_zero_samples;
    for (int i = 0; i < stage->neuron_count; i++)
        set_slot(cut, stage, layer->first + cut->neurons[layer->first + i], i);
    for (int i = 0; i < (int)received->len; i++) {
        Crossing crossing = g_array_index(received, Crossing, i);
        set_slot(cut, stage, crossing.neuron, stage->neuron_count + i);
        extend_routes(stage->receives, crossing.peer, cut->slots[crossing.neuron]);
    }
    for (int i = 0; i < (int)sent->len; i++) {
        Crossing crossing = g_array_index(sent, Crossing, i);
        g_array_append_val(stage->sent_slots, cut->slots[crossing.neuron]);
        extend_routes(stage->sends, crossing.peer, i);
    }
    cut->ending[lifetime->last_reader] = g_slist_prepend(cut->ending[lifetime->last_reader], stage);
    release_slots(cut, index);
}

Shard *cutter_shard(const Cutter *cutter, int part, const Kernels *kernels, int lanes)
{
    const Network *network = cutter->network;
    int layers = network_layer_count(network);
    g_autofree int *slots = ZEROED_NEW(int, 2L * network->neuron_count);
    g_autofree int *neurons = ZEROED_NEW(int, network->neuron_count);
    g_autofree GSList **ending = ZEROED_NEW(GSList *, layers + 1);
    Cut cut = {cutter, part,  shard_new(layers), slots + network->neuron_count, neurons,
               {0},    ending};
    for (int index = 0; index < layers; index++)
        lay_out_stage(&cut, index);
    for (int index = 1; index < layers; index++) {
        const Layer *layer = network_layer(network, index);
        bundles_pack(&cut.shard->stages[index], layer, neurons + layer->first, cut.slots, kernels,
                     lanes);
    }
    for (int i = 0; part == 0 && i < network->output_count; i++)
        g_array_append_val(cut.shard->output_slots, cut.slots[network->outputs[i]]);
    cut.shard->readout = network->readout;
    for (int i = 0; i <= layers; i++)
        g_slist_free(ending[i]);
    for (int i = 0; i < SIZE_CLASSES; i++)
        g_slist_free(cut.free_slots[i]);
    return cut.shard;
}
