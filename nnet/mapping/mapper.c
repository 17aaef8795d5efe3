#include "mapping/mapper.h"

#include "common/memory.h"
#include "common/progress.h"
#include "mapping/step.h"

#include <string.h>

enum {
    MOST_STEPS_BACK = 3, // keeps the time linear
    MOST_SPEED_UP = 16,  // how many more sweeps a small or coarse graph may get
    SMALL_WORK = 1 << 16,
    MOST_SETTLING_SWEEPS = 4,
};

typedef struct {
    const Graph *graph;
    const MapperOptions *options;
    Part *owners;
    StepPlacer *placer;
} Search;

MapperOptions mapper_defaults(int parts)
{
    return (MapperOptions){.parts = parts, .imbalance = 0.03, .effort = 12};
}

static bool meets_bounds(const Search *search, StepOutcome outcome)
{
    return outcome.gamma <= search->options->gamma &&
           outcome.imbalance <= search->options->imbalance;
}

// ---- The time-step algorithm ----

// Carries the change back for as long as it helps, then forward again.
static void adjust_backwards(const Search *search, int step)
{
    int earliest = step;
    while (earliest > MAX(step - MOST_STEPS_BACK, 0) &&
           step_place(search->placer, earliest - 1, 0).is_changed)
        earliest--;
    if (earliest < step)
        step_place(search->placer, step, 0);
}

static void place_by_time_steps(const Search *search)
{
    for (int vertex = 0; vertex < search->graph->vertex_count; vertex++)
        search->owners[vertex] = UNPLACED;
    for (int step = 0; step < search->graph->step_count; step++) {
        if (!meets_bounds(search, step_place(search->placer, step, 0)))
            adjust_backwards(search, step);
        progress_show("placing steps", step, search->graph->step_count);
    }
}

// ---- Refinement ----

// Places every step again. Sweeps alternate in direction. The outcome is the mean of the steps'.
static StepOutcome sweep(const Search *search, int number, double temperature)
{
    int steps = search->graph->step_count;
    StepOutcome all = {0};
    for (int i = 0; i < steps; i++) {
        StepOutcome one = step_place(search->placer, number % 2 ? i : steps - 1 - i, temperature);
        all.is_changed |= one.is_changed;
        all.cost += one.cost;
        all.gamma += one.gamma / steps;
        all.imbalance += one.imbalance / steps;
    }
    return all;
}

static StepOutcome settle(const Search *search, int most_sweeps)
{
    StepOutcome outcome = {.is_changed = true};
    for (int number = 0; number < most_sweeps && outcome.is_changed; number++)
        outcome = sweep(search, number, 0);
    return outcome;
}

// Where a random graph of this degree freezes, as a Potts model. Structure survives above it.
static double freezing_temperature(const Graph *graph, int parts)
{
    double edges = (double)graph->starts[graph->vertex_count], weight = 0;
    for (long edge = 0; edge < graph->starts[graph->vertex_count]; edge++)
        weight += graph_weight(graph, edge);
    double branching = sqrt(MAX(edges / graph->vertex_count - 1, 2));
    return weight / edges / log(1 + parts / (branching - 1));
}

// Keeps the placement that it started from, if that was better.
static void anneal(const Search *search, int sweeps)
{
    size_t bytes = search->graph->vertex_count * sizeof(Part);
    StepOutcome before = settle(search, 1);
    if (meets_bounds(search, before))
        return;
    g_autofree Part *saved = g_memdup2(search->owners, bytes);
    double freezing = freezing_temperature(search->graph, search->options->parts);
    // Only a long search has the time to rebuild what heat melts.
    double cold = 0.15, hot = MAX(0.2 * log2(sweeps), cold);
    for (int number = 0; number < sweeps; number++) {
        sweep(search, number + 1, freezing * (hot + (cold - hot) * number / sweeps));
        progress_show("refining", number, sweeps);
    }
    StepOutcome after = settle(search, MOST_SETTLING_SWEEPS);
    if (after.cost > before.cost &&
        before.imbalance <= MAX(after.imbalance, search->options->imbalance))
        memcpy(search->owners, saved, bytes);
}

// ---- Levels ----

// The time of a sweep, in edges.
static long sweep_work(const Graph *graph)
{
    return graph->starts[graph->vertex_count] + 32L * graph->vertex_count +
           256L * graph->step_count;
}

// `work` is what one unit of effort may cost.
static void map_graph(const Graph *graph, const MapperOptions *options, long work, Part *owners)
{
    Routes routes = routes_of(options->topology, options->parts);
    g_autoptr(StepPlacer) placer = step_placer_new(graph, owners, routes, options->imbalance);
    Search search = {graph, options, owners, placer};
    bool refines = options->effort > 0 && graph->starts[graph->vertex_count] > 0;
    g_autofree int *merged = ZEROED_NEW(int, graph->vertex_count);
    g_autoptr(Graph) coarse = refines ? graph_coarsen(graph, options->parts, merged) : NULL;
    if (coarse) {
        g_autofree Part *coarse_owners = ZEROED_NEW(Part, coarse->vertex_count);
        map_graph(coarse, options, work, coarse_owners);
        for (int vertex = 0; vertex < graph->vertex_count; vertex++)
            owners[vertex] = coarse_owners[merged[vertex]];
        settle(&search, MOST_SETTLING_SWEEPS);
        return;
    }
    place_by_time_steps(&search);
    if (refines)
        anneal(&search, (int)MIN(options->effort * work / sweep_work(graph),
                                 options->effort * MOST_SPEED_UP));
}

Mapping *map_network(const Network *network, const MapperOptions *options)
{
    Mapping *mapping = mapping_new(network, options->parts);
    if (options->parts == 1)
        return mapping;
    g_autoptr(Graph) graph = graph_of_network(network);
    map_graph(graph, options, MAX(sweep_work(graph), SMALL_WORK), mapping->owners);
    return mapping;
}
