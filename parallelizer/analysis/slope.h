// How fast a subscript moves with a loop's counter. It is only a guide to the shape of a
// footprint, whose bounds are then computed exactly, so a poor guess costs only speed.
#pragma once

#include "analysis/model.h"

typedef struct {
    int depth; // of the loop
    long scale, divisor;
    // Whether the least, and the greatest, subscript of an iteration move at that rate.
    bool bounds_low, bounds_high;
} Slope;

// For dimension d of the access, in a part of its domain.
Slope find_slope(const Model *model, const Access *access, int d, isl_set *part, int depth);
