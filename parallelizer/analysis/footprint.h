// What a block of a kernel's iterations touches, in the form of the runtime's bpar_access.
#pragma once

#include "analysis/model.h"

// The loops (Node) that each axis of a kernel cuts.
typedef struct {
    GPtrArray *loops[BPAR_MAX_AXES];
    int count;
} Axes;

enum { SPAN_LOW, SPAN_HIGH, SPAN_MIN, SPAN_MAX, SPAN_BOUNDS };

typedef struct {
    int axis;
    long scale, divisor;
    isl_pw_aff *bounds[SPAN_BOUNDS]; // functions of the parameters; NULL where unbounded
    const struct Footprint *via;
} Span;

typedef struct Footprint {
    Array *array;
    bpar_mode mode;
    Span spans[BPAR_MAX_DIMS];
    isl_set *guard;      // the parameters for which it touches anything
    bool is_loose;       // it may name elements that do not exist
    bool is_dense;       // the loop surely touches every element that it names
    bool must_be_whole;  // the launch checks that it spans its array
    bool is_between;     // its subscripts run between those that `via` holds
    GPtrArray *accesses; // Access: those that it covers
} Footprint;

// Footprint, in a list that frees them. `scratch` and `tallies` list arrays (Array).
GPtrArray *find_footprints(const Model *model, const Axes *axes, const GPtrArray *scratch,
                           const GPtrArray *tallies);
