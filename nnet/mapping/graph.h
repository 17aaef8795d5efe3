// A network as the mapper sees it: an undirected graph whose vertices have loads and time steps.
#pragma once

#include "model/network.h"

typedef struct {
    int vertex_count, step_count;
    int *step_starts; // a step's vertices are consecutive
    long *loads;
    long *starts; // a vertex's neighbours, each edge listed at both ends
    int *neighbours;
    int *weights; // of those edges; NULL if all are 1
} Graph;

void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

// A vertex for each neuron. Dense layers give no edges: any balanced mapping cuts as many of them.
Graph *graph_of_network(const Network *network);

// Merges vertices of a step that have nearly the same neighbours, while none outweighs a part's
// share of the step. Stores each vertex's new number in `merged`. NULL if few would merge.
Graph *graph_coarsen(const Graph *graph, int parts, int *merged);

static inline int graph_weight(const Graph *graph, long edge)
{
    return graph->weights ? graph->weights[edge] : 1;
}

static inline long graph_step_load(const Graph *graph, int step)
{
    long load = 0;
    for (int vertex = graph->step_starts[step]; vertex < graph->step_starts[step + 1]; vertex++)
        load += graph->loads[vertex];
    return load;
}
