// Sets of points, as lists of disjoint boxes. All four dimensions count; unused ones are [0, 1).
//
// Every operation is deterministic, order of boxes included. Two ranks that apply the same
// operations therefore hold the same list, and can describe a message without a handshake.
#pragma once

#include <bpar/placement.h>

#include "base/integers.h"
#include "base/vector.h"

#include <stdbool.h>

typedef BPAR_VECTOR(bpar_box) bpar_region;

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

// Grows `hull`, which may be empty, to hold `box`.
void bpar_box_enclose(bpar_box *hull, const bpar_box *box);

void bpar_region_add(bpar_region *region, const bpar_box *box);
void bpar_region_remove(bpar_region *region, const bpar_box *box);
void bpar_region_subtract(bpar_region *region, const bpar_region *removed);
// Keeps only what lies in `kept`.
void bpar_region_restrict(bpar_region *region, const bpar_region *kept);
// Appends the parts of `region` that lie in `box`.
void bpar_region_collect(const bpar_region *region, const bpar_box *box, bpar_region *parts);
// Drops all but the `count` largest boxes.
void bpar_region_keep_largest(bpar_region *region, long count);
// Puts the boxes in the order of their first points.
void bpar_region_sort(bpar_region *region);

// The number of points that the two share.
long bpar_region_overlap(const bpar_region *region, const bpar_box *box);
bool bpar_region_meets(const bpar_region *region, const bpar_box *box);
bool bpar_region_covers(const bpar_region *region, const bpar_box *box);
// Compares lists, not sets.
bool bpar_region_same(const bpar_region *a, const bpar_region *b);
bpar_region bpar_region_copy(const bpar_region *region);
