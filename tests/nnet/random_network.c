#include "random_network.h"
#include "common/memory.h"

float random_float(Random *random, float low, float high)
{
    return low + (high - low) * (float)random_between(random, 0, 1 << 20) / (1 << 20);
}

static int random_below(Random *random, long end)
{
    return (int)random_between(random, 0, end - 1);
}

// Mostly the layer before; sometimes any earlier neuron, or through feedback any neuron at all.
static int random_source(Random *random, const Network *network, int index, Recipe recipe)
{
    const Layer *before = network_layer(network, index - 1);
    int kind = recipe.dies ? 9 : random_below(random, 10);
    if (kind == 0 && recipe.has_feedback)
        return ~random_below(random, network->neuron_count);
    return kind == 1 ? random_below(random, before->first + before->count)
                     : before->first + random_below(random, before->count);
}

static void connect_sparsely(Random *random, const Network *network, int index, Recipe recipe)
{
    enum { MOST_FAN_IN = 12 };
    Layer *layer = network_layer(network, index);
    int twins = 1 + random_below(random, 2) * random_below(random, 20);
    layer_make_sparse(layer, (long)MOST_FAN_IN * layer->count);
    for (int i = 0, fan_in = 0; i < layer->count; i++) {
        if (i % twins == 0)
            fan_in = random_below(random, MOST_FAN_IN + 1);
        layer->starts[i + 1] = layer->starts[i] + fan_in;
        for (long k = layer->starts[i]; k < layer->starts[i + 1]; k++)
            layer->sources[k] = i % twins ? layer->sources[k - fan_in]
                                          : random_source(random, network, index, recipe);
    }
}

static void fill_layer(Random *random, const Network *network, int index, Recipe recipe)
{
    Layer *layer = network_layer(network, index);
    if (random_below(random, 3) == 0) {
        bool is_long = random_below(random, 8) == 0;
        layer_make_dense(layer, 1 + random_below(random, is_long ? 2500 : recipe.most_width));
        for (int k = 0; k < layer->fan_in; k++)
            layer->sources[k] = random_source(random, network, index, recipe);
    } else {
        connect_sparsely(random, network, index, recipe);
    }
    float bound = layer_is_dense(layer) ? 1 / (float)layer->fan_in : 0.3f;
    for (long k = 0; k < layer_connection_count(layer); k++)
        layer->weights[k] = random_float(random, recipe.dies ? bound / 4 : -bound, 2 * bound);
    for (int i = 0; i < layer->count; i++)
        layer->bias[i] = recipe.dies ? -0.1f : random_float(random, -0.5f, 0.5f);
}

static Activation random_activation(Random *random)
{
    Activation activation = activation_of(random_below(random, ACTIVATION_GELU_BY_TANH + 1));
    activation.alpha = 0.3f;
    // Repeated exponentials overflow.
    if (activation.kind == ACTIVATION_EXP)
        return activation_clip(0, 1.5f);
    return activation;
}

Network *random_network(Random *random, Recipe recipe)
{
    Network *network = network_new(1 + random_below(random, recipe.most_width));
    network->has_feedback = recipe.has_feedback;
    for (int left = 1 + random_below(random, recipe.most_layers); left > 0; left--) {
        Layer *layer = network_add_layer(network, 1 + random_below(random, recipe.most_width));
        layer->activation = recipe.dies ? activation_clip(0, 32) : random_activation(random);
        layer->skips_zero_sums = recipe.dies;
    }
    for (int index = 1; index < network_layer_count(network); index++)
        fill_layer(random, network, index, recipe);
    network_output_last_layer(network);
    for (int i = 0; !recipe.dies && i < network->output_count; i += 2)
        network->outputs[i] = random_below(random, network->neuron_count);
    return network;
}

Mapping *random_mapping(Random *random, const Network *network, int parts)
{
    Mapping *mapping = mapping_new(network, parts);
    for (int neuron = 0; neuron < network->neuron_count; neuron++)
        mapping->owners[neuron] = (Part)random_below(random, parts);
    return mapping;
}
