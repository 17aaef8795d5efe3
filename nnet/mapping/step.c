#include "mapping/step.h"

#include "common/hash.h"
#include "common/memory.h"
#include "mapping/assignment.h"

#include <string.h>

enum { NOISE_VALUES = 1024 };

struct StepPlacer {
    const Graph *graph;
    Part *owners;
    Routes routes;
    uint16_t *costs; // of each route, unless they are those of a broadcast
    int farthest;    // the greatest cost of a route
    Assignment *assignment;
    int tally[UNPLACED + 1]; // a vertex's edge weight to each part; all 0 between vertices
    Part touched[UNPLACED + 1];
    float noise[NOISE_VALUES];
    uint64_t random;
};

static uint16_t *tabulate_costs(const Routes *routes)
{
    uint16_t *costs = ALIGNED_NEW(uint16_t, (long)routes->parts * routes->parts), *next = costs;
    for (int from = 0; from < routes->parts; from++)
        for (int to = 0; to < routes->parts; to++)
            *next++ = (uint16_t)route_cost(routes, from, to);
    return costs;
}

StepPlacer *step_placer_new(const Graph *graph, Part *owners, Routes routes, double imbalance)
{
    StepPlacer *placer = g_new0(StepPlacer, 1);
    placer->graph = graph;
    placer->owners = owners;
    placer->routes = routes;
    placer->costs = routes.topology == TOPOLOGY_BROADCAST ? NULL : tabulate_costs(&routes);
    for (int part = 0; part < routes.parts; part++)
        placer->farthest = MAX(placer->farthest, route_cost(&routes, 0, part));
    long vertices = 0, options = 0;
    for (const int *start = graph->step_starts; start < graph->step_starts + graph->step_count;
         start++) {
        vertices = MAX(vertices, start[1] - start[0]);
        options = MAX(options, graph->starts[start[1]] - graph->starts[start[0]]);
    }
    placer->assignment =
        assignment_new(routes.parts, imbalance, vertices, MIN(options, vertices * routes.parts));
    // Taking the best of gains with Gumbel noise draws from their Boltzmann distribution.
    for (int i = 0; i < NOISE_VALUES; i++)
        placer->noise[i] = (float)-log(-log((i + 0.5) / NOISE_VALUES));
    return placer;
}

void step_placer_free(StepPlacer *placer)
{
    assignment_free(placer->assignment);
    g_free(placer->costs);
    g_free(placer);
}

// ---- Gains ----

// Lists the parts of the vertex's placed neighbours in `touched`, and returns how many there are.
static int tally_neighbours(StepPlacer *placer, int vertex)
{
    const Graph *graph = placer->graph;
    const Part *owners = placer->owners;
    long first = graph->starts[vertex], end = graph->starts[vertex + 1];
    int *tally = placer->tally, count = 0;
    tally[UNPLACED] = 1;
    if (graph->weights || end - first < 2L * placer->routes.parts) {
        for (long edge = first; edge < end; edge++) {
            Part part = placer->touched[count] = owners[graph->neighbours[edge]];
            count += tally[part] == 0;
            tally[part] += graph_weight(graph, edge);
        }
        return count;
    }
    for (long edge = first; edge < end; edge++)
        tally[owners[graph->neighbours[edge]]]++;
    for (int part = 0; part < placer->routes.parts; part++) {
        placer->touched[count] = (Part)part;
        count += tally[part] > 0;
    }
    return count;
}

// What the vertex's edges cost if it lies on `part`.
static long cost_on(const StepPlacer *placer, int touched_count, int part)
{
    const uint16_t *costs = placer->costs + (long)part * placer->routes.parts;
    long cost = 0;
    for (const Part *other = placer->touched; other < placer->touched + touched_count; other++)
        cost += (long)placer->tally[*other] * costs[*other];
    return cost;
}

static float draw_noise(StepPlacer *placer)
{
    placer->random = placer->random * 6364136223846793005U + 1442695040888963407U;
    return placer->noise[(placer->random >> 32) % NOISE_VALUES];
}

// A gain is what is saved against the farthest route. Returns the weight of the vertex's edges.
static long list_options(StepPlacer *placer, int vertex, float temperature, Option *options,
                         int *count)
{
    bool is_broadcast = placer->routes.topology == TOPOLOGY_BROADCAST;
    long weight = 0;
    *count = tally_neighbours(placer, vertex);
    for (int i = 0; i < *count; i++)
        weight += placer->tally[placer->touched[i]];
    for (int i = 0; i < *count; i++) {
        Part part = placer->touched[i];
        long saving = is_broadcast ? placer->tally[part]
                                   : weight * placer->farthest - cost_on(placer, *count, part);
        options[i] =
            (Option){part, (float)saving, (float)saving + temperature * draw_noise(placer)};
    }
    for (int i = 0; i < *count; i++)
        placer->tally[placer->touched[i]] = 0;
    return weight;
}

StepOutcome step_place(StepPlacer *placer, int step, double temperature)
{
    const Graph *graph = placer->graph;
    int first = graph->step_starts[step], count = graph->step_starts[step + 1] - first;
    Assignment *assignment = placer->assignment;
    long weight = 0;
    assignment->count = count;
    assignment->loads = graph->loads + first;
    for (int i = 0, options; i < count; i++) {
        weight += list_options(placer, first + i, (float)temperature,
                               assignment->options + assignment->starts[i], &options);
        assignment->starts[i + 1] = assignment->starts[i] + options;
    }
    if (count == 0)
        return (StepOutcome){0};
    Part *owners = placer->owners + first;
    Quality old = owners[0] == UNPLACED ? (Quality){.imbalance = INFINITY}
                                        : assignment_quality(assignment, owners);
    const Part *solution = assignment_solve(assignment);
    Quality quality = assignment_quality(assignment, solution);
    bool is_better = assignment_prefers(assignment, quality, old);
    if (is_better)
        memcpy(owners, solution, count * sizeof *owners);
    else
        quality = old;
    double cost = (double)weight * placer->farthest - quality.saving;
    return (StepOutcome){is_better, cost / (double)MAX(weight, 1), cost, quality.imbalance};
}
