// A network, whatever file it came from: numbered neurons in layers, and layers in time steps.
//
// Layer 0 holds the inputs. A neuron reads neurons of earlier steps, and through feedback any
// neuron's value of the cycle before.
#pragma once

#include "model/activation.h"

#include <glib.h>

enum { MOST_NEURONS = 1 << 28, MOST_LAYER_NEURONS = 1 << 24 };

// A source is a neuron's number, or its complement if it is read through feedback.
static inline int source_neuron(int source)
{
    return source < 0 ? ~source : source;
}

// Consecutive neurons of one step that share an activation.
typedef struct {
    int first, count, step;
    Activation activation;
    // A sum of zero gets no bias, as in the Graph Challenge. Then all neurons have the same bias.
    bool skips_zero_sums;
    float *bias;
    // Neuron i has sources and weights from starts[i] to starts[i + 1]. A dense layer has no
    // starts: all its neurons share `fan_in` sources, and each has a row of weights.
    long *starts;
    int fan_in;
    int *sources;
    float *weights;
} Layer;

typedef struct {
    int count;
    const int *sources;
    const float *weights;
} Connections;

static inline bool layer_is_dense(const Layer *layer)
{
    return !layer->starts;
}

static inline Connections layer_connections(const Layer *layer, int index)
{
    if (layer_is_dense(layer))
        return (Connections){layer->fan_in, layer->sources,
                             layer->weights + (long)index * layer->fan_in};
    long start = layer->starts[index];
    return (Connections){(int)(layer->starts[index + 1] - start), layer->sources + start,
                         layer->weights + start};
}

// The length of layer->sources.
static inline long layer_source_count(const Layer *layer)
{
    return layer_is_dense(layer) ? layer->fan_in : layer->starts[layer->count];
}

static inline long layer_connection_count(const Layer *layer)
{
    return layer_source_count(layer) * (layer_is_dense(layer) ? layer->count : 1);
}

// These leave the sources and weights for the caller to fill. A sparse layer's starts are zero.
void layer_make_dense(Layer *layer, int fan_in);
void layer_make_sparse(Layer *layer, long connections);
// Drops a dense layer's zero weights, if so few remain that a sparse layer is faster.
void layer_drop_zeros(Layer *layer);

typedef enum { READOUT_PLAIN, READOUT_SOFTMAX, READOUT_LOG_SOFTMAX } ReadoutKind;

// What is done to the outputs once they are gathered, in groups of `width`.
typedef struct {
    ReadoutKind kind;
    int width;
} Readout;

typedef struct {
    GPtrArray *layers;
    int neuron_count, input_count, output_count;
    int *outputs;
    char **input_names; // NULL unless the model names each input
    Readout readout;
    bool has_feedback; // then each sample is a cycle, and follows the one before
    // How many rows of the user's files make one sample; 1 unless the model mixes rows.
    int input_rows, output_rows;
} Network;

Network *network_new(int input_count);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

// Adds a step of neurons that have no connections, no bias and no activation.
Layer *network_add_layer(Network *network, int count);
void network_output_last_layer(Network *network);

static inline int network_layer_count(const Network *network)
{
    return (int)network->layers->len;
}

static inline Layer *network_layer(const Network *network, int index)
{
    return network->layers->pdata[index];
}

static inline Layer *network_last_layer(const Network *network)
{
    return network_layer(network, network_layer_count(network) - 1);
}

static inline int network_step_count(const Network *network)
{
    return network_last_layer(network)->step + 1;
}

long network_connection_count(const Network *network);
