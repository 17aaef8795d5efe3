// What the timed programs share. Each prints one JSON object, for compare.py.
#pragma once

#include "readers/read.h"

#include <bpar/job.h>

#include <stdio.h>

typedef struct {
    Network *network;
    Rows inputs;
} Problem;

static inline Problem problem_read(const char *model, const char *inputs)
{
    g_autoptr(GError) error = NULL;
    Problem problem = {read_model(model, &(ModelOptions){.bias = NAN}, &error), {0}};
    if (!problem.network || !read_inputs(inputs, problem.network, 1, &problem.inputs, &error))
        bpar_fatal("%s", error->message);
    return problem;
}

static inline void problem_clear(Problem *problem)
{
    network_free(problem->network);
    rows_clear(&problem->inputs);
}

// The least time of a pass, over at least two passes and half a second.
static inline double best_seconds(void (*pass)(void *), void *context)
{
    g_autoptr(GTimer) timer = g_timer_new();
    double best = INFINITY;
    for (int count = 0; count < 2 || g_timer_elapsed(timer, NULL) < 0.5; count++) {
        double start = g_timer_elapsed(timer, NULL);
        pass(context);
        best = fmin(best, g_timer_elapsed(timer, NULL) - start);
    }
    return best;
}

// The sum of the outputs' squares shows that two programs computed the same.
static inline void print_measurement(const Problem *problem, double seconds, double squares)
{
    printf("{\"seconds\": %.9g, \"squares\": %.9g, \"rows\": %ld, \"connections\": %ld}\n", seconds,
           squares, problem->inputs.count, network_connection_count(problem->network));
}
