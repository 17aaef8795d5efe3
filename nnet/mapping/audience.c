#include "mapping/audience.h"

#include "common/memory.h"

static void add_dense_layer(Audiences *audiences, const Layer *layer, const Part *owners)
{
    uint64_t readers[MOST_PARTS / 64] = {0};
    for (int i = 0; i < layer->count; i++)
        audience_add(&(Audiences){audiences->words, readers}, 0, owners[layer->first + i]);
    for (int k = 0; k < layer->fan_in; k++)
        for (int word = 0; word < audiences->words; word++)
            audience_word(audiences, source_neuron(layer->sources[k]), 0)[word] |= readers[word];
}

static void add_sparse_layer(Audiences *audiences, const Layer *layer, const Part *owners)
{
    for (int i = 0; i < layer->count; i++) {
        Connections row = layer_connections(layer, i);
        for (int k = 0, owner = owners[layer->first + i]; k < row.count; k++)
            audience_add(audiences, source_neuron(row.sources[k]), owner);
    }
}

Audiences audiences_of(const Network *network, const Mapping *mapping)
{
    Audiences audiences = {.words = (int)divide_up(mapping->parts, 64)};
    audiences.bits = ZEROED_NEW(uint64_t, (long)network->neuron_count *audiences.words);
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        if (layer_is_dense(layer))
            add_dense_layer(&audiences, layer, mapping->owners);
        else
            add_sparse_layer(&audiences, layer, mapping->owners);
    }
    return audiences;
}

void audiences_clear(Audiences *audiences)
{
    g_free(audiences->bits);
}

int audience_next(const Audiences *audiences, int neuron, int after)
{
    for (int part = after + 1; part < audiences->words * 64; part = (part / 64 + 1) * 64) {
        uint64_t rest = *audience_word(audiences, neuron, part) >> part % 64;
        if (rest)
            return part + __builtin_ctzll(rest);
    }
    return -1;
}
