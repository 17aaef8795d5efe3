// Boxes, and short lists of disjoint ones. All four dimensions count; unused ones are [0, 1).
#pragma once

#include <bpar/placement.h>

#include "base/integers.h"
#include "base/vector.h"

#include <stdbool.h>

typedef BPAR_VECTOR(bpar_box) bpar_box_vector;

static const bpar_box BPAR_UNIT_BOX = {{0, 0, 0, 0}, {1, 1, 1, 1}};

// Neither box is empty.
static inline bool bpar_boxes_meet(const bpar_box *a, const bpar_box *b)
{
    for (int dim = 0; dim < BPAR_DIMS; dim++)
        if (a->end[dim] <= b->begin[dim] || b->end[dim] <= a->begin[dim])
            return false;
    return true;
}

static inline bool bpar_box_empty(const bpar_box *box)
{
    for (int dim = 0; dim < BPAR_DIMS; dim++)
        if (box->end[dim] <= box->begin[dim])
            return true;
    return false;
}

static inline long bpar_box_width(const bpar_box *box, int dim)
{
    return box->end[dim] - box->begin[dim];
}

// Grows `hull` to hold `box`. Neither is empty.
static inline void bpar_box_widen(bpar_box *hull, const bpar_box *box)
{
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        hull->begin[dim] = bpar_min(hull->begin[dim], box->begin[dim]);
        hull->end[dim] = bpar_max(hull->end[dim], box->end[dim]);
    }
}

// The same for a `hull` that may be empty.
void bpar_box_enclose(bpar_box *hull, const bpar_box *box);

bool bpar_any_box_meets(const bpar_box_vector *boxes, const bpar_box *box);
// Drops box number `index`, and appends its parts that lie outside `hole`, which it meets.
void bpar_boxes_cut(bpar_box_vector *boxes, long index, const bpar_box *hole);
void bpar_boxes_remove(bpar_box_vector *boxes, const bpar_box *hole);
// Keeps only what lies in one of `count` disjoint `limits`.
void bpar_boxes_restrict(bpar_box_vector *boxes, const bpar_box *limits, long count);
