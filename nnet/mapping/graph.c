#include "mapping/graph.h"

#include "common/hash.h"
#include "common/memory.h"
#include "mapping/mapping.h"

#include <stdlib.h>

static Graph *graph_new(int vertex_count, int step_count)
{
    Graph *graph = ZEROED_NEW(Graph, 1);
    *graph = (Graph){.vertex_count = vertex_count,
                     .step_count = step_count,
                     .step_starts = ZEROED_NEW(int, step_count + 1),
                     .loads = ZEROED_NEW(long, vertex_count),
                     .starts = ZEROED_NEW(long, vertex_count + 2)};
    return graph;
}

void graph_free(Graph *graph)
{
    g_free(graph->step_starts);
    g_free(graph->loads);
    g_free(graph->starts);
    g_free(graph->neighbours);
    g_free(graph->weights);
    g_free(graph);
}

// ---- From a network ----

// Advances next[v] for each edge at v, and lists the edge there if there is a list.
static inline void enter_edges(const Network *network, long *next, int *neighbours)
{
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        for (int i = 0; !layer_is_dense(layer) && i < layer->count; i++) {
            Connections row = layer_connections(layer, i);
            int target = layer->first + i;
            long own = next[target];
            for (int k = 0; k < row.count; k++) {
                int source = source_neuron(row.sources[k]);
                if (source == target)
                    continue;
                if (neighbours) {
                    neighbours[own] = source;
                    neighbours[next[source]] = target;
                }
                own++;
                next[source]++;
            }
            next[target] = own;
        }
    }
}

Graph *graph_of_network(const Network *network)
{
    Graph *graph = graph_new(network->neuron_count, network_step_count(network));
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        graph->step_starts[layer->step + 1] = layer->first + layer->count;
        for (int i = 0; i < layer->count; i++)
            graph->loads[layer->first + i] = neuron_load(layer, i);
    }
    enter_edges(network, graph->starts + 2, NULL);
    accumulate(graph->starts + 1, graph->vertex_count);
    graph->neighbours = ALIGNED_NEW(int, graph->starts[graph->vertex_count + 1]);
    enter_edges(network, graph->starts + 1, graph->neighbours);
    return graph;
}

// ---- Coarsening ----

// The least and greatest hash among the earlier neighbours, and among the later ones. Two sets
// agree in each of these as often as a member of either lies in both.
static uint64_t signature(const Graph *graph, int vertex)
{
    uint32_t least[2] = {UINT32_MAX, UINT32_MAX}, greatest[2] = {0, 0};
    for (long edge = graph->starts[vertex]; edge < graph->starts[vertex + 1]; edge++) {
        uint32_t hash = (uint32_t)graph->neighbours[edge] * 0x9e3779b1U;
        uint32_t is_later = -(uint32_t)(graph->neighbours[edge] > vertex);
        least[0] = MIN(least[0], hash | is_later);
        least[1] = MIN(least[1], hash | ~is_later);
        greatest[0] = MAX(greatest[0], hash & ~is_later);
        greatest[1] = MAX(greatest[1], hash & is_later);
    }
    return hash_add(hash_add(hash_add(hash_add(0, least[0]), least[1]), greatest[0]), greatest[1]);
}

// Sorts the step's part of `order` so that the members of each group follow each other.
static int group_step(const Graph *graph, int step, int parts, Keyed *order, int *merged, int count)
{
    int first = graph->step_starts[step], end = graph->step_starts[step + 1];
    for (int vertex = first; vertex < end; vertex++)
        order[vertex] = (Keyed){signature(graph, vertex), vertex};
    qsort(order + first, end - first, sizeof *order, compare_keyed);
    long limit = graph_step_load(graph, step) / parts, load = 0;
    for (int i = first; i < end; i++) {
        long own = graph->loads[order[i].index];
        bool joins = i > first && order[i].key == order[i - 1].key && load + own <= limit;
        load = joins ? load + own : own;
        count += !joins;
        merged[order[i].index] = count - 1;
    }
    return count;
}

// `places` tells where each coarse vertex was last listed as a neighbour.
static void merge_vertex(Graph *coarse, const Graph *fine, int vertex, const int *merged,
                         long *places)
{
    int group = merged[vertex];
    long start = coarse->starts[group], end = MAX(start, coarse->starts[group + 1]);
    coarse->loads[group] += fine->loads[vertex];
    for (long edge = fine->starts[vertex]; edge < fine->starts[vertex + 1]; edge++) {
        int neighbour = merged[fine->neighbours[edge]];
        if (neighbour == group)
            continue;
        if (places[neighbour] <= start) {
            coarse->neighbours[end] = neighbour;
            coarse->weights[end] = 0;
            places[neighbour] = ++end;
        }
        coarse->weights[places[neighbour] - 1] += graph_weight(fine, edge);
    }
    coarse->starts[group + 1] = end;
}

Graph *graph_coarsen(const Graph *graph, int parts, int *merged)
{
    g_autofree Keyed *order = ZEROED_NEW(Keyed, graph->vertex_count);
    g_autoptr(Graph) coarse = graph_new(graph->vertex_count, graph->step_count);
    for (int step = 0; step < graph->step_count; step++)
        coarse->step_starts[step + 1] =
            group_step(graph, step, parts, order, merged, coarse->step_starts[step]);
    coarse->vertex_count = coarse->step_starts[graph->step_count];
    if (coarse->vertex_count >= graph->vertex_count - graph->vertex_count / 4)
        return NULL;
    g_autofree long *places = ZEROED_NEW(long, coarse->vertex_count);
    // Only the pages that are filled take memory.
    coarse->neighbours = ZEROED_NEW(int, graph->starts[graph->vertex_count]);
    coarse->weights = ZEROED_NEW(int, graph->starts[graph->vertex_count]);
    for (int i = 0; i < graph->vertex_count; i++)
        merge_vertex(coarse, graph, order[i].index, merged, places);
    return g_steal_pointer(&coarse);
}
