// Random placements, and a walk over a box's elements.
#pragma once

#include "support/unit.h"

#include <bpar/placement.h>

#include <stdbool.h>

static inline bpar_placement random_placement(Random *random, int dims, int ranks)
{
    bpar_placement placement = {.dims = dims, .ranks = ranks};
    placement.first = random_between(random, -9, 9);
    for (int dim = 0; dim < dims; dim++) {
        placement.block[dim] = random_between(random, 1, 5);
        placement.step[dim] = random_between(random, -ranks, ranks);
        placement.offset[dim] = random_between(random, -7, 7);
    }
    return placement;
}

// Stores the index of the box's element `number`, in row-major order. False past the last.
static inline bool nth_index(int dims, const bpar_box *box, long number, long *index)
{
    if (number >= bpar_box_elements(dims, box))
        return false;
    for (int dim = dims - 1; dim >= 0; dim--) {
        long width = box->end[dim] - box->begin[dim];
        index[dim] = box->begin[dim] + number % width;
        number /= width;
    }
    return true;
}
