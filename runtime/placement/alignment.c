// With t = -shift, each reference demands low[array] <= offset + t[statement] <= high[array], and
// the sum of high - low is to be least. That linear program is the dual of a cheapest flow of one
// unit from every array's high node to the low nodes. The best shifts are then exactly those that
// satisfy the constraints, with equality wherever there is flow.
#include "placement/alignment.h"

#include "base/allocate.h"
#include "base/integers.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

static const long FAR = LONG_MAX / 2;

// value[to] - value[from] <= weight. Edges come in pairs, e and e ^ 1, of opposite directions.
typedef struct {
    int from, to;
    long weight, room;
} edge;

// Nodes are the statements, then each array's high and low.
typedef struct {
    edge *edges;
    int edge_count, node_count;
    int *arrival; // the last edge of the shortest path to each node
} network;

static void connect(network *net, int from, int to, long weight)
{
    net->edges[net->edge_count++] = (edge){from, to, weight, FAR};
    net->edges[net->edge_count++] = (edge){to, from, -weight, 0};
}

static void fill(long *values, int count, long value)
{
    for (int i = 0; i < count; i++)
        values[i] = value;
}

// Bellman and Ford's relaxation, along the edges that have room or against them.
static void relax(network *net, long *distance, bool backwards)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (int e = 0; e < net->edge_count; e++) {
            const edge *it = &net->edges[e];
            int from = backwards ? it->to : it->from, to = backwards ? it->from : it->to;
            if (!it->room || distance[from] == FAR || distance[from] + it->weight >= distance[to])
                continue;
            distance[to] = distance[from] + it->weight;
            net->arrival[to] = e;
            changed = true;
        }
    }
}

// Returns the cost of one more unit of flow, or 0 for an array that nothing touches.
static long send_unit(network *net, long *distance, int source, int sink)
{
    fill(distance, net->node_count, FAR);
    distance[source] = 0;
    relax(net, distance, false);
    if (distance[sink] == FAR)
        return 0;
    for (int node = sink; node != source; node = net->edges[net->arrival[node]].from) {
        net->edges[net->arrival[node]].room--;
        net->edges[net->arrival[node] ^ 1].room++;
    }
    return distance[sink];
}

// `above` and `below` bound t and -t, given the statements fixed so far.
static void fix_shifts(network *net, long *above, long *below, int statements, long *shifts)
{
    fill(above, net->node_count, FAR);
    fill(below, net->node_count, FAR);
    for (int s = 0; s < statements; s++) {
        above[s] = bpar_max(bpar_min(0, above[s]), -below[s]);
        shifts[s] = below[s] = -above[s];
        relax(net, above, false);
        relax(net, below, true);
    }
}

long bpar_align(const bpar_reference *references, int count, int statements, int arrays,
                long *shifts)
{
    int nodes = statements + 2 * arrays;
    network net = {BPAR_NEW(edge, 4 * count), 0, nodes, BPAR_NEW(int, nodes)};
    for (const bpar_reference *it = references; it < references + count; it++) {
        connect(&net, statements + 2 * it->array, it->statement, -it->offset);
        connect(&net, it->statement, statements + 2 * it->array + 1, it->offset);
    }
    long *distances = BPAR_NEW(long, 2 * nodes), crossing = 0;
    for (int high = statements; high < nodes; high += 2)
        crossing -= send_unit(&net, distances, high, high + 1);
    fix_shifts(&net, distances, distances + nodes, statements, shifts);
    free(distances);
    free(net.edges);
    free(net.arrival);
    return crossing;
}
