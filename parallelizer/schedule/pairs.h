// Loops that visit each pair once and update both of its members, as forces do by Newton's third
// law. They can be shared if each pair is worked out twice, once for either member. Every element
// still gets the same updates in the same order.
#pragma once

#include "schedule/step.h"

typedef struct {
    // The loops, exchanged, with the updates of the inner one's member; and as they were, with all
    // the rest.
    Node *partners, *own;
    bool partners_are_first;
} PairLoops;

// Whether the step, whose results have been found, is such a loop.
bool part_pairs(Step *step, PairLoops *parts);
