#include "engine/bundles.h"

#include "common/hash.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

void bundles_order(const Layer *layer, int *neurons, int count)
{
    if (layer_is_dense(layer) || count == 0)
        return;
    g_autofree Keyed *order = ZEROED_NEW(Keyed, count);
    for (int i = 0; i < count; i++) {
        Connections row = layer_connections(layer, neurons[i]);
        uint32_t hash = (uint32_t)hash_set(row.sources, row.count);
        order[i] = (Keyed){(uint64_t)row.count << 32 | hash, neurons[i]};
    }
    qsort(order, count, sizeof *order, compare_keyed);
    for (int i = 0; i < count; i++)
        neurons[i] = order[i].index;
}

static bool have_same_sources(Connections a, Connections b)
{
    return a.count == b.count &&
           (a.sources == b.sources || memcmp(a.sources, b.sources, a.count * sizeof(int)) == 0);
}

// Adds bundles like `model` that share out its neurons evenly, and gives them room for weights.
static void add_bundles(Stage *stage, Bundle model, const BundleRules *rules)
{
    bool go_singly = model.neurons < rules->least_neurons;
    long unit = go_singly ? 1 : rules->stride_unit, end = model.first + model.neurons;
    long left = go_singly ? model.neurons : divide_up(model.neurons, rules->most_neurons);
    for (Bundle bundle = model; bundle.first < end; bundle.first += bundle.neurons, left--) {
        bundle.siblings = (int)left;
        bundle.stride = (int)round_up(divide_up(end - bundle.first, left), unit);
        bundle.neurons = (int)MIN(bundle.stride, end - bundle.first);
        bundle.weights = round_up(stage->weight_count, unit);
        stage->weight_count = bundle.weights + (long)bundle.stride * bundle.fan_in;
        g_array_append_val(stage->bundles, bundle);
    }
}

// Neurons that all have the connections of `row`. Notes where in it each bundle starts.
static void add_group(Stage *stage, int first, int count, Connections row, const int *slots,
                      const BundleRules *rules, GArray *skipped)
{
    int done = 0;
    do {
        Bundle model = {.first = first,
                        .neurons = count,
                        .fan_in = MIN(row.count - done, MOST_BUNDLE_FAN_IN),
                        .resumes = done > 0,
                        .pauses = row.count - done > MOST_BUNDLE_FAN_IN,
                        .sources = stage->sources->len};
        g_array_set_size(stage->sources, stage->sources->len + model.fan_in);
        for (int k = 0; k < model.fan_in; k++)
            g_array_index(stage->sources, int, model.sources + k) = slots[row.sources[done + k]];
        add_bundles(stage, model, rules);
        while (skipped->len < stage->bundles->len)
            g_array_append_val(skipped, done);
        done += model.fan_in;
    } while (done < row.count);
}

static void copy_weights(float *to, const Bundle *bundle, const Layer *layer, const int *neurons,
                         int skipped, const Kernels *kernels)
{
    if (bundle->stride > bundle->neurons)
        memset(to, 0, sizeof(float) * bundle->stride * bundle->fan_in);
    if (layer_is_dense(layer)) {
        kernels->transpose(to, bundle->stride, layer->weights + skipped, layer->fan_in, neurons,
                           bundle->neurons, bundle->fan_in);
        return;
    }
    for (int i = 0; i < bundle->neurons; i++) {
        const float *from = layer_connections(layer, neurons[i]).weights + skipped;
        for (long k = 0; k < bundle->fan_in; k++)
            to[k * bundle->stride + i] = from[k];
    }
}

void bundles_pack(Stage *stage, const Layer *layer, const int *neurons, const int *slots,
                  const Kernels *kernels, int lanes)
{
    const BundleRules *rules = lanes == 1 ? &kernels->one_lane : &kernels->many_lanes;
    g_autoptr(GArray) skipped = ARRAY_NEW(int);
    for (int first = 0, end = 0; first < stage->neuron_count; first = end) {
        Connections row = layer_connections(layer, neurons[first]);
        while (end < stage->neuron_count &&
               have_same_sources(row, layer_connections(layer, neurons[end])))
            g_array_append_val(stage->bias, layer->bias[neurons[end++]]);
        add_group(stage, first, end - first, row, slots, rules, skipped);
    }
    stage->weights = ALIGNED_NEW(float, stage->weight_count);
    for (guint i = 0; i < stage->bundles->len; i++) {
        const Bundle *bundle = &g_array_index(stage->bundles, Bundle, i);
        copy_weights(stage->weights + bundle->weights, bundle, layer, neurons + bundle->first,
                     g_array_index(skipped, int, i), kernels);
    }
}
