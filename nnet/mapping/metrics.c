#include "mapping/metrics.h"

#include "common/memory.h"
#include "mapping/audience.h"

// ---- Communication ----

// Traffic is a matrix of counts, from part by to part.
static void count_dense_connections(long *traffic, const Layer *layer, const Mapping *mapping)
{
    g_autofree long *sources = ZEROED_NEW(long, mapping->parts);
    g_autofree long *targets = ZEROED_NEW(long, mapping->parts);
    for (int k = 0; k < layer->fan_in; k++)
        sources[mapping->owners[source_neuron(layer->sources[k])]]++;
    for (int i = 0; i < layer->count; i++)
        targets[mapping->owners[layer->first + i]]++;
    for (long from = 0; from < mapping->parts; from++)
        for (long to = 0; sources[from] > 0 && to < mapping->parts; to++)
            traffic[from * mapping->parts + to] += sources[from] * targets[to];
}

static void count_sparse_connections(long *traffic, const Layer *layer, const Mapping *mapping)
{
    for (int i = 0; i < layer->count; i++) {
        Connections row = layer_connections(layer, i);
        long *to = traffic + mapping->owners[layer->first + i];
        for (int k = 0; k < row.count; k++)
            to[(long)mapping->owners[source_neuron(row.sources[k])] * mapping->parts]++;
    }
}

static long *count_connections(const Network *network, const Mapping *mapping)
{
    long *traffic = ZEROED_NEW(long, (long)mapping->parts * mapping->parts);
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        if (layer_is_dense(layer))
            count_dense_connections(traffic, layer, mapping);
        else
            count_sparse_connections(traffic, layer, mapping);
    }
    return traffic;
}

static long *count_values(const Network *network, const Mapping *mapping)
{
    long *traffic = ZEROED_NEW(long, (long)mapping->parts * mapping->parts);
    g_auto(Audiences) audiences = audiences_of(network, mapping);
    for (int neuron = 0; neuron < network->neuron_count; neuron++)
        for (int part = -1; (part = audience_next(&audiences, neuron, part)) >= 0;)
            traffic[(long)mapping->owners[neuron] * mapping->parts + part]++;
    return traffic;
}

static double traffic_cost(const long *traffic, const Routes *routes)
{
    double cost = 0;
    for (int from = 0; from < routes->parts; from++)
        for (int to = 0; to < routes->parts; to++, traffic++)
            if (*traffic)
                cost += (double)*traffic * route_cost(routes, from, to);
    return cost;
}

// ---- Balance ----

// The deviations above the mean equal those below it, so each sum is twice the excess. A part
// exceeds the mean by at least as much as its neurons do singly.
static void add_step(Metrics *metrics, const Network *network, const Mapping *mapping, int first,
                     int end)
{
    g_autofree double *loads = ZEROED_NEW(double, mapping->parts);
    double total = 0, excess = 0, forced = 0;
    for (int index = first; index < end; index++) {
        const Layer *layer = network_layer(network, index);
        total += (double)(layer_connection_count(layer) + layer->count);
    }
    double mean = total / mapping->parts;
    for (int index = first; index < end; index++) {
        const Layer *layer = network_layer(network, index);
        for (int i = 0; i < layer->count; i++) {
            double load = (double)neuron_load(layer, i);
            loads[mapping->owners[layer->first + i]] += load;
            forced += MAX(load - mean, 0);
        }
    }
    for (int part = 0; part < mapping->parts; part++)
        excess += MAX(loads[part] - mean, 0);
    metrics->k_all += 2 * excess / MAX(total, 1) / network_step_count(network);
    metrics->k_all_bound += 2 * forced / MAX(total, 1) / network_step_count(network);
}

Metrics metrics_of(const Network *network, const Mapping *mapping)
{
    Metrics metrics = {0};
    g_autofree long *connections = count_connections(network, mapping);
    g_autofree long *values = count_values(network, mapping);
    long total = MAX(network_connection_count(network), 1);
    for (int topology = 0; topology < TOPOLOGY_COUNT; topology++) {
        Routes routes = routes_of(topology, mapping->parts);
        metrics.gamma[topology] = traffic_cost(connections, &routes) / (double)total;
        metrics.values_sent[topology] = (long)traffic_cost(values, &routes);
    }
    for (int first = 0, end = 1; first < network_layer_count(network); end++)
        if (end == network_layer_count(network) ||
            network_layer(network, end)->step != network_layer(network, first)->step) {
            add_step(&metrics, network, mapping, first, end);
            first = end;
        }
    return metrics;
}
