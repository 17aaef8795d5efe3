// Finds the time steps of a directed graph that may have cycles.
#pragma once

#include <stdbool.h>

typedef struct {
    int from, to;
    float weight;
    bool is_feedback;
} Edge;

// Breaks the cycles that remain among edges not yet marked: within a strongly connected component,
// an edge is feedback unless it leads further from the inputs. Returns how many edges it marked.
long topology_mark_feedback(Edge *edges, long edge_count, int vertex_count, const bool *is_input);

// Inputs have step 0. Any other vertex comes one step after the last that it reads, feedback
// aside, and no sooner than step 1. The caller frees the result.
int *topology_steps(const Edge *edges, long edge_count, int vertex_count, const bool *is_input);
