// The tree is a B-tree, ordered by the boxes' first points, so the few boxes of an ordinary
// placement are one sorted array. A search skips the parts whose hulls lie elsewhere. Parts are
// split when full and dropped when empty, and no result depends on where they were split.
#include "planner/region.h"

#include "base/allocate.h"

#include <string.h>

enum { MOST_ENTRIES = 32 };

// Declares `i`, which counts through the entries that meet `box`.
#define EACH_MEETING(i, node, box)                                                                 \
    for (int(i) = 0; (i) < (node)->entries && (node)->boxes[i].begin[0] < (box)->end[0]; (i)++)    \
        if (bpar_boxes_meet(&(node)->boxes[i], box))

// ---- Entries ----

// `part` is NULL for a box of the node's own.
static void put(bpar_region *node, int index, const bpar_box *box, const bpar_region *part)
{
    if (node->entries == node->capacity) {
        node->capacity = (short)bpar_min(2 * node->capacity + 4, MOST_ENTRIES);
        node->boxes = bpar_reallocate(node->boxes, node->capacity, sizeof *box);
        node->parts = part ? bpar_reallocate(node->parts, node->capacity, sizeof *part) : NULL;
    }
    int later = node->entries++ - index;
    memmove(node->boxes + index + 1, node->boxes + index, later * sizeof *box);
    node->boxes[index] = *box;
    if (part) {
        memmove(node->parts + index + 1, node->parts + index, later * sizeof *part);
        node->parts[index] = *part;
    }
}

static void drop(bpar_region *node, int index)
{
    int later = --node->entries - index;
    memmove(node->boxes + index, node->boxes + index + 1, later * sizeof *node->boxes);
    if (node->parts) {
        bpar_region_release(&node->parts[index]);
        memmove(node->parts + index, node->parts + index + 1, later * sizeof *node->parts);
    }
}

static void split(bpar_region *node, int index)
{
    bpar_region *full = &node->parts[index], later = {0};
    for (int i = MOST_ENTRIES / 2; i < MOST_ENTRIES; i++)
        put(&later, later.entries, &full->boxes[i], full->parts ? &full->parts[i] : NULL);
    full->entries = MOST_ENTRIES / 2;
    node->boxes[index] = bpar_region_hull(full);
    bpar_box hull = bpar_region_hull(&later);
    put(node, index + 1, &hull, &later);
}

// ---- The tree ----

// Disjoint boxes begin at different points.
static bool precedes(const bpar_box *box, const bpar_region *node, int index)
{
    for (; node->parts; index = 0)
        node = &node->parts[index];
    const long *a = box->begin, *b = node->boxes[index].begin;
    int dim = 0;
    while (dim < BPAR_DIMS - 1 && a[dim] == b[dim])
        dim++;
    return a[dim] < b[dim];
}

static void insert_under(bpar_region *node, const bpar_box *box)
{
    int index = node->entries;
    while (index && precedes(box, node, index - 1))
        index--;
    if (!node->parts) {
        put(node, index, box, NULL);
        return;
    }
    index -= index > 0;
    insert_under(&node->parts[index], box);
    bpar_box_widen(&node->boxes[index], box);
    if (node->parts[index].entries == MOST_ENTRIES)
        split(node, index);
}

static void insert(bpar_region *region, const bpar_box *box)
{
    insert_under(region, box);
    region->count++;
    if (region->entries < MOST_ENTRIES)
        return;
    bpar_region full = *region;
    *region = (bpar_region){.count = full.count};
    put(region, 0, box, &full);
    split(region, 0);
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

static bool take_under(bpar_region *node, const bpar_box *box, const bpar_box *partner,
                       bpar_box *taken)
{
    EACH_MEETING (i, node, box) {
        if (node->parts ? !take_under(&node->parts[i], box, partner, taken)
                        : partner && !joinable(&node->boxes[i], partner))
            continue;
        if (!node->parts)
            *taken = node->boxes[i];
        if (node->parts && node->parts[i].entries)
            node->boxes[i] = bpar_region_hull(&node->parts[i]);
        else
            drop(node, i);
        return true;
    }
    return false;
}

// Takes out the first box that meets `box`, and can join `partner` unless that is NULL.
static bool take(bpar_region *region, const bpar_box *box, const bpar_box *partner, bpar_box *taken)
{
    if (!take_under(region, box, partner, taken))
        return false;
    int count = region->count - 1;
    while (region->parts && region->entries == 1) {
        bpar_region only = region->parts[0];
        region->entries = 0;
        bpar_region_release(region);
        *region = only;
    }
    region->count = count;
    return true;
}

// ---- Queries ----

static const bpar_box *first_meeting(const bpar_region *node, const bpar_box *box)
{
    EACH_MEETING (i, node, box) {
        const bpar_box *met = node->parts ? first_meeting(&node->parts[i], box) : &node->boxes[i];
        if (met)
            return met;
    }
    return NULL;
}

static long shared_points(const bpar_box *a, const bpar_box *b)
{
    long points = 1;
    for (int dim = 0; dim < BPAR_DIMS; dim++)
        points *= bpar_min(a->end[dim], b->end[dim]) - bpar_max(a->begin[dim], b->begin[dim]);
    return points;
}

static long overlap(const bpar_region *node, const bpar_box *box)
{
    long points = 0;
    EACH_MEETING (i, node, box)
        points += node->parts ? overlap(&node->parts[i], box) : shared_points(&node->boxes[i], box);
    return points;
}

void bpar_region_list(const bpar_region *region, bpar_box_vector *boxes)
{
    for (int i = 0; i < region->entries; i++)
        if (region->parts)
            bpar_region_list(&region->parts[i], boxes);
        else
            BPAR_PUSH(boxes, region->boxes[i]);
}

void bpar_region_collect(const bpar_region *region, const bpar_box *box, bpar_box_vector *parts)
{
    EACH_MEETING (i, region, box) {
        if (region->parts)
            bpar_region_collect(&region->parts[i], box, parts);
        else
            BPAR_PUSH(parts, bpar_box_intersect(BPAR_DIMS, &region->boxes[i], box));
    }
}

void bpar_region_exclude(const bpar_region *region, bpar_box_vector *boxes)
{
    for (long i = 0; region->entries && i < boxes->count;) {
        const bpar_box *met = first_meeting(region, &boxes->items[i]);
        if (met)
            bpar_boxes_cut(boxes, i, met);
        else
            i++;
    }
}

bpar_box bpar_region_hull(const bpar_region *region)
{
    bpar_box hull = region->entries ? region->boxes[0] : (bpar_box){0};
    for (int i = 1; i < region->entries; i++)
        bpar_box_widen(&hull, &region->boxes[i]);
    return hull;
}

// A first write asks this of every rank's region, so the usual answer comes without a call.
bool bpar_region_meets(const bpar_region *region, const bpar_box *box)
{
    EACH_MEETING (i, region, box)
        return first_meeting(region, box);
    return false;
}

bool bpar_region_covers(const bpar_region *region, const bpar_box *box)
{
    return overlap(region, box) == shared_points(box, box);
}

static const bpar_box *in_order(const bpar_region *region, bpar_box_vector *room)
{
    if (!region->parts)
        return region->boxes;
    room->count = 0;
    bpar_region_list(region, room);
    return room->items;
}

bool bpar_region_same(const bpar_region *a, const bpar_region *b)
{
    static bpar_box_vector first, second;
    return a->count == b->count && (!a->count || memcmp(in_order(a, &first), in_order(b, &second),
                                                        a->count * sizeof(bpar_box)) == 0);
}

// ---- Changes ----

static bpar_box with_neighbours(bpar_box box)
{
    for (int dim = 0; dim < BPAR_DIMS; dim++)
        box.begin[dim]--, box.end[dim]++;
    return box;
}

static void add_disjoint(bpar_region *region, bpar_box box)
{
    for (bpar_box around = with_neighbours(box), partner; take(region, &around, &box, &partner);
         around = with_neighbours(box))
        bpar_box_widen(&box, &partner);
    insert(region, &box);
}

void bpar_region_remove(bpar_region *region, const bpar_box *box)
{
    static bpar_box_vector rest;
    if (!region->entries)
        return;
    rest.count = 0;
    for (bpar_box met; take(region, box, NULL, &met);) {
        BPAR_PUSH(&rest, met);
        bpar_boxes_cut(&rest, rest.count - 1, box);
    }
    BPAR_EACH (part, &rest)
        add_disjoint(region, *part);
}

void bpar_region_add(bpar_region *region, const bpar_box *box)
{
    long points = overlap(region, box);
    if (points == shared_points(box, box))
        return;
    if (points)
        bpar_region_remove(region, box);
    add_disjoint(region, *box);
}

void bpar_region_unite(bpar_region *region, const bpar_box_vector *boxes)
{
    BPAR_EACH (box, boxes)
        bpar_region_add(region, box);
}

// A total order, since qsort need not be stable.
static int larger_first(const void *first, const void *second)
{
    long a = shared_points(first, first), b = shared_points(second, second);
    return a != b ? (a < b) - (a > b) : memcmp(first, second, sizeof(bpar_box));
}

void bpar_region_keep_largest(bpar_region *region, long count)
{
    bpar_box_vector boxes = {0};
    bpar_region_list(region, &boxes);
    if (boxes.items && boxes.count > count) {
        qsort(boxes.items, boxes.count, sizeof(bpar_box), larger_first);
        bpar_region_release(region);
        for (long i = 0; i < count; i++)
            insert(region, &boxes.items[i]);
    }
    BPAR_RELEASE(&boxes);
}

bpar_region bpar_region_copy(const bpar_region *region)
{
    if (!region->entries)
        return (bpar_region){0};
    bpar_region copy = {bpar_duplicate(region->boxes, region->entries * sizeof(bpar_box)),
                        region->parts ? BPAR_NEW(bpar_region, region->entries) : NULL,
                        region->entries, region->entries, region->count};
    for (int i = 0; region->parts && i < region->entries; i++)
        copy.parts[i] = bpar_region_copy(&region->parts[i]);
    return copy;
}

void bpar_region_release(bpar_region *region)
{
    for (int i = 0; region->parts && i < region->entries; i++)
        bpar_region_release(&region->parts[i]);
    free(region->parts);
    free(region->boxes);
    *region = (bpar_region){0};
}
