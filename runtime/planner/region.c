#include "planner/region.h"

#include "base/allocate.h"

#include <string.h>

void bpar_box_enclose(bpar_box *hull, const bpar_box *box)
{
    if (bpar_box_empty(hull))
        *hull = *box;
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        hull->begin[dim] = bpar_min(hull->begin[dim], box->begin[dim]);
        hull->end[dim] = bpar_max(hull->end[dim], box->end[dim]);
    }
}

static void drop(bpar_region *region, long index)
{
    region->items[index] = region->items[--region->count];
}

// Whether two disjoint boxes make one box.
static bool joinable(const bpar_box *a, const bpar_box *b)
{
    int differing = 0;
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        if (a->begin[dim] == b->begin[dim] && a->end[dim] == b->end[dim])
            continue;
        if (differing++ || (a->end[dim] != b->begin[dim] && b->end[dim] != a->begin[dim]))
            return false;
    }
    return true;
}

static void insert_disjoint(bpar_region *region, bpar_box box)
{
    for (long i = 0; i < region->count; i++)
        if (joinable(&region->items[i], &box)) {
            bpar_box_enclose(&box, &region->items[i]);
            drop(region, i);
            i = -1;
        }
    BPAR_PUSH(region, box);
}

// Outer dimensions are cut first, which keeps rows long.
static void insert_around(bpar_region *region, bpar_box rest, const bpar_box *hole)
{
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        bpar_box before = rest, after = rest;
        before.end[dim] = rest.begin[dim] = bpar_max(rest.begin[dim], hole->begin[dim]);
        after.begin[dim] = rest.end[dim] = bpar_min(rest.end[dim], hole->end[dim]);
        if (bpar_box_width(&before, dim) > 0)
            insert_disjoint(region, before);
        if (bpar_box_width(&after, dim) > 0)
            insert_disjoint(region, after);
    }
}

void bpar_region_remove(bpar_region *region, const bpar_box *box)
{
    static bpar_region cut;
    cut.count = 0;
    for (long i = region->count - 1; i >= 0; i--)
        if (bpar_boxes_meet(&region->items[i], box)) {
            BPAR_PUSH(&cut, region->items[i]);
            drop(region, i);
        }
    BPAR_EACH (it, &cut)
        insert_around(region, *it, box);
}

void bpar_region_add(bpar_region *region, const bpar_box *box)
{
    if (bpar_region_covers(region, box))
        return;
    bpar_region_remove(region, box);
    insert_disjoint(region, *box);
}

void bpar_region_subtract(bpar_region *region, const bpar_region *removed)
{
    for (long i = 0; i < removed->count && region->count; i++)
        bpar_region_remove(region, &removed->items[i]);
}

void bpar_region_collect(const bpar_region *region, const bpar_box *box, bpar_region *parts)
{
    BPAR_EACH (item, region)
        if (bpar_boxes_meet(item, box))
            BPAR_PUSH(parts, bpar_box_intersect(BPAR_DIMS, item, box));
}

void bpar_region_restrict(bpar_region *region, const bpar_region *kept)
{
    bpar_region parts = {0};
    BPAR_EACH (box, kept)
        bpar_region_collect(region, box, &parts);
    BPAR_RELEASE(region);
    *region = parts;
}

// A total order, since qsort need not be stable.
static int larger_first(const void *first, const void *second)
{
    long a = bpar_box_elements(BPAR_DIMS, first), b = bpar_box_elements(BPAR_DIMS, second);
    return a != b ? (a < b) - (a > b) : memcmp(first, second, sizeof(bpar_box));
}

void bpar_region_keep_largest(bpar_region *region, long count)
{
    if (region->count <= count)
        return;
    qsort(region->items, region->count, sizeof(bpar_box), larger_first);
    region->count = count;
}

// Disjoint boxes begin at different points.
static int earlier_first(const void *first, const void *second)
{
    const long *a = ((const bpar_box *)first)->begin, *b = ((const bpar_box *)second)->begin;
    int dim = 0;
    while (dim < BPAR_DIMS - 1 && a[dim] == b[dim])
        dim++;
    return (a[dim] > b[dim]) - (a[dim] < b[dim]);
}

void bpar_region_sort(bpar_region *region)
{
    if (region->count > 1)
        qsort(region->items, region->count, sizeof(bpar_box), earlier_first);
}

long bpar_region_overlap(const bpar_region *region, const bpar_box *box)
{
    long points = 0;
    BPAR_EACH (item, region)
        if (bpar_boxes_meet(item, box)) {
            bpar_box both = bpar_box_intersect(BPAR_DIMS, item, box);
            points += bpar_box_elements(BPAR_DIMS, &both);
        }
    return points;
}

bool bpar_region_meets(const bpar_region *region, const bpar_box *box)
{
    BPAR_EACH (item, region)
        if (bpar_boxes_meet(item, box))
            return true;
    return false;
}

bool bpar_region_covers(const bpar_region *region, const bpar_box *box)
{
    return bpar_region_overlap(region, box) == bpar_box_elements(BPAR_DIMS, box);
}

bool bpar_region_same(const bpar_region *a, const bpar_region *b)
{
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof(bpar_box)) == 0);
}

bpar_region bpar_region_copy(const bpar_region *region)
{
    if (!region->count)
        return (bpar_region){0};
    return (bpar_region){bpar_duplicate(region->items, region->count * sizeof(bpar_box)),
                         region->count, region->count};
}
