#include "model/network.h"

#include "common/memory.h"

// A sparse layer takes about this many times as long for each connection.
enum { SPARSE_COST = 4 };

void layer_make_dense(Layer *layer, int fan_in)
{
    layer->fan_in = fan_in;
    layer->sources = ALIGNED_NEW(int, fan_in);
    layer->weights = ALIGNED_NEW(float, (long)fan_in * layer->count);
}

void layer_make_sparse(Layer *layer, long connections)
{
    layer->fan_in = 0;
    layer->starts = ZEROED_NEW(long, layer->count + 1);
    layer->sources = ALIGNED_NEW(int, connections);
    layer->weights = ALIGNED_NEW(float, connections);
}

// Stops once the count has passed `enough`.
static long count_nonzero_weights(const Layer *layer, long enough)
{
    long count = 0;
    for (int i = 0; i < layer->count && count <= enough; i++) {
        Connections row = layer_connections(layer, i);
        for (int k = 0; k < row.count; k++)
            count += row.weights[k] != 0;
    }
    return count;
}

void layer_drop_zeros(Layer *layer)
{
    long most = layer_connection_count(layer) / SPARSE_COST;
    long kept = count_nonzero_weights(layer, most), next = 0;
    if (kept > most)
        return;
    Layer dense = *layer;
    layer_make_sparse(layer, kept + 1); // the loop below stores before it decides
    for (int i = 0; i < dense.count; i++) {
        Connections row = layer_connections(&dense, i);
        for (int k = 0; k < row.count; k++) {
            layer->sources[next] = row.sources[k];
            layer->weights[next] = row.weights[k];
            next += row.weights[k] != 0;
        }
        layer->starts[i + 1] = next;
    }
    g_free(dense.sources);
    g_free(dense.weights);
}

static void layer_free(void *data)
{
    Layer *layer = data;
    g_free(layer->bias);
    g_free(layer->starts);
    g_free(layer->sources);
    g_free(layer->weights);
    g_free(layer);
}

Network *network_new(int input_count)
{
    Network *network = g_new0(Network, 1);
    network->layers = g_ptr_array_new_with_free_func(layer_free);
    network->input_count = input_count;
    network->input_rows = network->output_rows = 1;
    network_add_layer(network, input_count);
    return network;
}

void network_free(Network *network)
{
    g_ptr_array_unref(network->layers);
    g_free(network->outputs);
    g_strfreev(network->input_names);
    g_free(network);
}

Layer *network_add_layer(Network *network, int count)
{
    Layer *layer = g_new(Layer, 1);
    *layer = (Layer){.first = network->neuron_count,
                     .count = count,
                     .step = network->layers->len ? network_step_count(network) : 0,
                     .activation = activation_of(ACTIVATION_CLIP),
                     .bias = ZEROED_NEW(float, count)};
    network->neuron_count += count;
    g_ptr_array_add(network->layers, layer);
    return layer;
}

void network_output_last_layer(Network *network)
{
    const Layer *last = network_last_layer(network);
    network->output_count = last->count;
    network->outputs = ZEROED_NEW(int, last->count);
    for (int i = 0; i < last->count; i++)
        network->outputs[i] = last->first + i;
}

long network_connection_count(const Network *network)
{
    long count = 0;
    for (int i = 0; i < network_layer_count(network); i++)
        count += layer_connection_count(network_layer(network, i));
    return count;
}
