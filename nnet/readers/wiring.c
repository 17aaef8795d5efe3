#include "readers/wiring.h"

#include "common/hash.h"
#include "common/memory.h"
#include "common/progress.h"

#include <stdlib.h>
#include <string.h>

static NamedNeuron *neuron_at(const Wiring *wiring, int index)
{
    return &g_array_index(wiring->neurons, NamedNeuron, index);
}

// ---- Inputs and outputs ----

static int compare_names(const void *left, const void *right, void *wiring)
{
    return strverscmp(neuron_at(wiring, *(const int *)left)->name,
                      neuron_at(wiring, *(const int *)right)->name);
}

// Lists by name, with x2 before x10, so that the order of the file's lines does not matter.
static void list_unless(Wiring *wiring, const bool *excluded, GArray *list)
{
    for (int i = 0; i < (int)wiring->neurons->len; i++)
        if (!excluded[i])
            g_array_append_val(list, i);
    g_array_sort_with_data(list, compare_names, wiring);
}

static bool find_inputs(Wiring *wiring, bool *is_input, GError **error)
{
    g_autofree bool *has_source = ZEROED_NEW(bool, wiring->neurons->len);
    for (guint i = 0; i < wiring->edges->len; i++)
        has_source[g_array_index(wiring->edges, Edge, i).to] = true;
    if (wiring->inputs->len == 0)
        list_unless(wiring, has_source, wiring->inputs);
    for (guint i = 0; i < wiring->inputs->len; i++) {
        int input = g_array_index(wiring->inputs, int, i);
        const NamedNeuron *neuron = neuron_at(wiring, input);
        if (is_input[input])
            return fail(error, "the input \"%s\" is listed twice", neuron->name);
        if (has_source[input] || neuron->bias != 0 || neuron->activation >= 0)
            return fail(error, "\"%s\" is an input, so it can have no sources, bias or activation",
                        neuron->name);
        is_input[input] = true;
    }
    return true;
}

static void find_outputs(Wiring *wiring)
{
    g_autofree bool *is_read = ZEROED_NEW(bool, wiring->neurons->len);
    const Edge *edges = ARRAY_ITEMS(wiring->edges, Edge);
    for (guint i = 0; i < wiring->edges->len; i++)
        is_read[edges[i].from] |= !edges[i].is_feedback;
    for (guint i = 0; i < wiring->inputs->len; i++)
        is_read[g_array_index(wiring->inputs, int, i)] = true;
    list_unless(wiring, is_read, wiring->outputs);
}

// ---- Layers ----

static int activation_index(const Wiring *wiring, int neuron)
{
    int own = neuron_at(wiring, neuron)->activation;
    return own < 0 ? wiring->default_activation : own;
}

// The inputs in their order, then the rest by step and activation. A key stands for a layer.
static Keyed *order_neurons(const Wiring *wiring, const int *steps)
{
    Keyed *order = ZEROED_NEW(Keyed, wiring->neurons->len);
    guint inputs = wiring->inputs->len, count = inputs;
    for (guint i = 0; i < inputs; i++)
        order[i].index = g_array_index(wiring->inputs, int, i);
    for (int i = 0; i < (int)wiring->neurons->len; i++)
        if (steps[i] > 0)
            order[count++] = (Keyed){(uint64_t)steps[i] << 32 | activation_index(wiring, i), i};
    qsort(order + inputs, count - inputs, sizeof *order, compare_keyed);
    return order;
}

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    return a->to != b->to ? a->to - b->to : (a->from > b->from) - (a->from < b->from);
}

// Gives the edges the network's numbers, and sorts them by target.
static void renumber_edges(Wiring *wiring, const int *numbers)
{
    Edge *edges = ARRAY_ITEMS(wiring->edges, Edge);
    for (Edge *edge = edges; edge < edges + wiring->edges->len; edge++) {
        edge->from = edge->is_feedback ? ~numbers[edge->from] : numbers[edge->from];
        edge->to = numbers[edge->to];
    }
    g_array_sort(wiring->edges, compare_edges);
}

// Takes the layer's edges from the front of those up to `end`, and returns the rest.
static const Edge *connect_layer(Network *network, Layer *layer, const Edge *edges, const Edge *end)
{
    long count = 0;
    while (edges + count < end && edges[count].to < layer->first + layer->count)
        count++;
    layer_make_sparse(layer, count);
    for (long k = 0; k < count; k++) {
        layer->starts[edges[k].to - layer->first + 1]++;
        layer->sources[k] = edges[k].from;
        layer->weights[k] = edges[k].weight;
        network->has_feedback |= edges[k].is_feedback;
    }
    accumulate(layer->starts, layer->count);
    return edges + count;
}

static void add_layers(Network *network, const Wiring *wiring, const Keyed *order)
{
    const Edge *edges = ARRAY_ITEMS(wiring->edges, Edge), *last = edges + wiring->edges->len;
    for (int first = network->input_count, end; first < (int)wiring->neurons->len; first = end) {
        for (end = first; end < (int)wiring->neurons->len && order[end].key == order[first].key;)
            end++;
        Layer *layer = network_add_layer(network, end - first);
        layer->step = (int)(order[first].key >> 32);
        layer->activation = wiring->activations[activation_index(wiring, order[first].index)];
        for (int i = 0; i < layer->count; i++)
            layer->bias[i] = neuron_at(wiring, order[first + i].index)->bias;
        edges = connect_layer(network, layer, edges, last);
    }
}

static Network *build_network(Wiring *wiring, const int *steps)
{
    g_autofree Keyed *order = order_neurons(wiring, steps);
    g_autofree int *numbers = ZEROED_NEW(int, wiring->neurons->len);
    for (int i = 0; i < (int)wiring->neurons->len; i++)
        numbers[order[i].index] = i;
    renumber_edges(wiring, numbers);
    Network *network = network_new((int)wiring->inputs->len);
    network->input_names = g_new0(char *, network->input_count + 1);
    for (int i = 0; i < network->input_count; i++)
        network->input_names[i] = g_strdup(neuron_at(wiring, order[i].index)->name);
    add_layers(network, wiring, order);
    network->output_count = (int)wiring->outputs->len;
    network->outputs = ZEROED_NEW(int, network->output_count);
    for (int i = 0; i < network->output_count; i++)
        network->outputs[i] = numbers[g_array_index(wiring->outputs, int, i)];
    return network;
}

Network *wiring_arrange(Wiring *wiring, const char *path, GError **error)
{
    Edge *edges = ARRAY_ITEMS(wiring->edges, Edge);
    int count = (int)wiring->neurons->len;
    g_autofree bool *is_input = ZEROED_NEW(bool, count);
    if (!find_inputs(wiring, is_input, error) && !fail_within(error, "%s: ", path))
        return NULL;
    long marked = topology_mark_feedback(edges, wiring->edges->len, count, is_input);
    if (marked > 0)
        note("%s: edges that close a cycle are taken as feedback: %ld of them", path, marked);
    if (wiring->outputs->len == 0)
        find_outputs(wiring);
    g_autofree int *steps = topology_steps(edges, wiring->edges->len, count, is_input);
    return build_network(wiring, steps);
}
