// Sets of points, as disjoint boxes in a search tree. Finding, adding or dropping one of n boxes
// that lie in rows, as a placement's blocks do, takes about log n steps.
//
// Every operation is deterministic, and lists boxes in the order of their first points. Two ranks
// that apply the same operations therefore get the same lists, and can describe a message without
// a handshake. No box that is passed in may be empty.
#pragma once

#include "planner/boxes.h"

// A zeroed one is empty. Only `count` is for users to read.
typedef struct bpar_region {
    bpar_box *boxes;           // its own, or the hulls of its parts
    struct bpar_region *parts; // NULL while it has few boxes
    short entries, capacity;   // of these two arrays
    int count;                 // of all its boxes; not kept in parts
} bpar_region;

// These join boxes that make one box together.
void bpar_region_add(bpar_region *region, const bpar_box *box);
void bpar_region_unite(bpar_region *region, const bpar_box_vector *boxes);
void bpar_region_remove(bpar_region *region, const bpar_box *box);
// Drops all but the `count` largest boxes.
void bpar_region_keep_largest(bpar_region *region, long count);
// Leaves it empty.
void bpar_region_release(bpar_region *region);

// Appends its boxes.
void bpar_region_list(const bpar_region *region, bpar_box_vector *boxes);
// Appends their parts that lie in `box`.
void bpar_region_collect(const bpar_region *region, const bpar_box *box, bpar_box_vector *parts);
// Leaves of `boxes` the parts that lie outside the region.
void bpar_region_exclude(const bpar_region *region, bpar_box_vector *boxes);

// Empty if the region is.
bpar_box bpar_region_hull(const bpar_region *region);
bool bpar_region_meets(const bpar_region *region, const bpar_box *box);
bool bpar_region_covers(const bpar_region *region, const bpar_box *box);
// Compares boxes, not points.
bool bpar_region_same(const bpar_region *a, const bpar_region *b);
bpar_region bpar_region_copy(const bpar_region *region);
