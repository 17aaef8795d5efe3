// Places one time step's vertices, given where their neighbours are.
//
// A step has no edges within it, feedback aside, so each vertex has a fixed gain on each part and
// the task is an assignment under capacities. Vertices choose in order of what they would lose by
// their second choice; moves and swaps then mend the balance. The time is that of the step's edges.
#pragma once

#include "mapping/graph.h"
#include "mapping/mapping.h"
#include "mapping/routes.h"

// The owner of a vertex that has no place yet.
enum { UNPLACED = MOST_PARTS };

typedef struct StepPlacer StepPlacer;

// Borrows the graph and the owners. `imbalance` is the K that a step may have.
StepPlacer *step_placer_new(const Graph *graph, Part *owners, Routes routes, double imbalance);
void step_placer_free(StepPlacer *placer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepPlacer, step_placer_free)

typedef struct {
    bool is_changed;
    double gamma;     // of the step's edges to placed neighbours
    double cost;      // the same, times their weight
    double imbalance; // the step's K
} StepOutcome;

// Replaces the step's placement if a better one is found: balance comes first, then cost. At a
// temperature above 0 the gains are blurred by that much noise.
StepOutcome step_place(StepPlacer *placer, int step, double temperature);
