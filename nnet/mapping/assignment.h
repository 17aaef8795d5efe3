// Puts items that have loads on parts, with the loads balanced and the gains high.
#pragma once

#include "mapping/mapping.h"

// An item gains nothing on a part that is not among its options.
typedef struct {
    Part part;
    float saving; // the true gain
    float gain;   // what is maximised
} Option;

typedef struct {
    // The problem, which the caller fills in. Item i has the options from starts[i] to starts[i +
    // 1].
    int count;
    const long *loads;
    long *starts;
    Option *options;

    int parts;
    double imbalance; // the K that is allowed
    struct Solver *solver;
} Assignment;

Assignment *assignment_new(int parts, double imbalance, long most_items, long most_options);
void assignment_free(Assignment *assignment);

// A part for each item, valid until the next call.
const Part *assignment_solve(Assignment *assignment);

typedef struct {
    double imbalance, gain, saving;
} Quality;

Quality assignment_quality(const Assignment *assignment, const Part *owners);
// Whether `a` is better than `b`. Imbalance counts first, where it is above what is allowed.
bool assignment_prefers(const Assignment *assignment, Quality a, Quality b);
