#include "readers/topology.h"

#include "common/memory.h"

// The edges that are not feedback, grouped by one end.
typedef struct {
    int vertex_count;
    long *starts;
    int *ends;
} Lists;

static void lists_clear(Lists *lists)
{
    g_free(lists->starts);
    g_free(lists->ends);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lists, lists_clear)

static Lists lists_of(const Edge *edges, long edge_count, int vertex_count, bool reversed)
{
    Lists lists = {vertex_count, ZEROED_NEW(long, vertex_count + 2), ZEROED_NEW(int, edge_count)};
    long *next = lists.starts + 1;
    for (const Edge *edge = edges; edge < edges + edge_count; edge++)
        next[(reversed ? edge->to : edge->from) + 1] += !edge->is_feedback;
    accumulate(next, vertex_count);
    for (const Edge *edge = edges; edge < edges + edge_count; edge++)
        if (!edge->is_feedback)
            lists.ends[next[reversed ? edge->to : edge->from]++] = reversed ? edge->from : edge->to;
    return lists;
}

// The vertices in the order in which a depth-first search leaves them. Every edge that lies on no
// cycle leads to an earlier one.
static int *finishing_order(const Lists *lists)
{
    int *order = ZEROED_NEW(int, lists->vertex_count), finished = 0;
    g_autofree int *path = ZEROED_NEW(int, lists->vertex_count);
    g_autofree long *tried =
        ZEROED_NEW(long, lists->vertex_count); // 1 + edges followed; 0 if unseen
    for (int root = 0; root < lists->vertex_count; root++) {
        int depth = !tried[root];
        path[0] = root;
        for (tried[root] += depth; depth > 0;) {
            int vertex = path[depth - 1];
            long edge = lists->starts[vertex] + tried[vertex]++ - 1;
            if (edge == lists->starts[vertex + 1]) {
                order[finished++] = path[--depth];
            } else if (!tried[lists->ends[edge]]) {
                tried[lists->ends[edge]] = 1;
                path[depth++] = lists->ends[edge];
            }
        }
    }
    return order;
}

// Spreads breadth first from the `count` vertices in the queue to those whose label is 0. Each
// gets the label of the vertex that it was reached from, plus `increment`.
static void spread(const Lists *lists, int *queue, int count, int *labels, int increment)
{
    for (int head = 0; head < count; head++)
        for (long k = lists->starts[queue[head]]; k < lists->starts[queue[head] + 1]; k++)
            if (!labels[lists->ends[k]]) {
                labels[lists->ends[k]] = labels[queue[head]] + increment;
                queue[count++] = lists->ends[k];
            }
}

// Kosaraju's algorithm.
static int *components_of(const Lists *forward, const Lists *backward)
{
    g_autofree int *order = finishing_order(forward);
    g_autofree int *queue = ZEROED_NEW(int, forward->vertex_count);
    int *components = ZEROED_NEW(int, forward->vertex_count);
    for (int i = forward->vertex_count; i > 0; i--)
        if (!components[queue[0] = order[i - 1]]) {
            components[queue[0]] = i;
            spread(backward, queue, 1, components, 0);
        }
    return components;
}

// What no input reaches is measured from its first vertex.
static int *distances_of(const Lists *forward, const bool *is_input)
{
    int *distances = ZEROED_NEW(int, forward->vertex_count), count = 0;
    g_autofree int *queue = ZEROED_NEW(int, forward->vertex_count);
    for (int vertex = 0; vertex < forward->vertex_count; vertex++)
        if (is_input[vertex])
            distances[queue[count++] = vertex] = 1;
    spread(forward, queue, count, distances, 1);
    for (int vertex = 0; vertex < forward->vertex_count; vertex++)
        if (!distances[vertex]) {
            distances[queue[0] = vertex] = 1;
            spread(forward, queue, 1, distances, 1);
        }
    return distances;
}

long topology_mark_feedback(Edge *edges, long edge_count, int vertex_count, const bool *is_input)
{
    g_auto(Lists) forward = lists_of(edges, edge_count, vertex_count, false);
    g_auto(Lists) backward = lists_of(edges, edge_count, vertex_count, true);
    g_autofree int *components = components_of(&forward, &backward);
    g_autofree int *distances = distances_of(&forward, is_input);
    long marked = 0;
    for (Edge *edge = edges; edge < edges + edge_count; edge++)
        if (!edge->is_feedback && components[edge->from] == components[edge->to] &&
            distances[edge->to] <= distances[edge->from]) {
            edge->is_feedback = true;
            marked++;
        }
    return marked;
}

int *topology_steps(const Edge *edges, long edge_count, int vertex_count, const bool *is_input)
{
    g_auto(Lists) sources = lists_of(edges, edge_count, vertex_count, true);
    g_autofree int *order = finishing_order(&sources);
    int *steps = ZEROED_NEW(int, vertex_count);
    for (int i = 0; i < vertex_count; i++) {
        int vertex = order[i];
        steps[vertex] = !is_input[vertex];
        for (long k = sources.starts[vertex]; k < sources.starts[vertex + 1]; k++)
            steps[vertex] = MAX(steps[vertex], steps[sources.ends[k]] + 1);
    }
    return steps;
}
