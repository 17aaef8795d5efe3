// Finds the loops along which a step can be cut into blocks for the ranks.
#pragma once

#include "schedule/step.h"

// Returns whether its blocks are independent, and leaves an obstacle if not.
bool make_parallel(Step *step);

// Lists the step's results. Fails, with an obstacle, if a variable is a true recurrence.
bool find_results(Step *step);
// The loops (Loop) around a node of the step, outermost first.
GPtrArray *loops_around(const Step *step, const Node *node);

// An axis is a list of loops (Node) whose counters have one name, which is how people write one.
GPtrArray *candidates_of(const Step *step);
// Whether its bounds and exits let it be cut; and whether the step's variables and stores do too.
bool can_cut(const Step *step, const GPtrArray *loops);
bool could_be_axis(const Step *step, const GPtrArray *loops);
void add_axis(Step *step, GPtrArray *loops);
void remove_axes(Step *step);
// Has floating sums keep their order by terms. Fails, with an obstacle, if that would not pay.
bool plan_terms(Step *step);
