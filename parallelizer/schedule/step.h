// A step: one tree of a nest, and the way in which ranks share it. Each becomes a kernel.
#pragma once

#include "analysis/footprint.h"
#include "analysis/reduction.h"

typedef struct Step {
    Analysis *analysis;
    const GPtrArray *live; // Variable: those whose values are needed after the step
    GPtrArray *body;       // Node
    Model *model;
    bpar_order order;
    Axes axes;
    GPtrArray *results;           // Result
    GPtrArray *scratch, *tallies; // Array
    bool has_terms;               // floating reductions are computed ahead, and folded in order
    bool is_uneven;
    bool has_columns_apart; // of a pipeline: nothing passes along its second axis
    int panel_axis; // along which a block runs in narrow panels that stay in the cache, or NO_AXIS
    Obstacle obstacle;   // why its iterations do not run at the same time
    const Array *blamed; // for that, or NULL
    struct Step *tuned;  // the same work, in the shape that the kernel has
} Step;

// A step that runs the nodes on one rank, until something better is found. It keeps the list.
Step *step_new(Analysis *analysis, GPtrArray *body, const GPtrArray *live);
void step_free(void *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Step, step_free)
// After a change to the tree.
void step_remodel(Step *step);
// A step with the same order and no results, around a tree whose loops are marked with its axes.
Step *step_like(const Step *step, GPtrArray *body);

// The loop that is the whole step, or NULL.
Node *step_loop(const Step *step);
bool step_is_shared(const Step *step);
const Result *step_result(const Step *step, const Variable *variable);
// Whether the step reads, or must leave behind, a value of a variable that it writes.
bool step_keeps(const Step *step, const Variable *variable);
// Records the first obstacle. Returns false, for the caller to pass on.
bool step_refuse(Step *step, Place place, const char *advice, const char *cause);
