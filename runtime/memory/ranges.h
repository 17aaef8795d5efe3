// Sets of disjoint ranges of addresses. The ranges are the caller's, and must outlive their place.
#pragma once

#include <stdbool.h>

typedef struct {
    long low, high; // high is excluded
} bpar_range;

// A zeroed set is empty.
typedef struct {
    void *root;
} bpar_range_set;

static inline bpar_range bpar_range_at(const void *address, unsigned long bytes)
{
    return (bpar_range){(long)address, (long)((unsigned long)address + bytes)};
}

static inline bool bpar_range_empty(bpar_range range)
{
    return range.high <= range.low;
}

static inline bool bpar_ranges_meet(bpar_range a, bpar_range b)
{
    return a.low < b.high && b.low < a.high && a.low < a.high && b.low < b.high;
}

static inline bool bpar_range_holds(bpar_range outer, bpar_range inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

// Either may be empty.
bpar_range bpar_range_hull(bpar_range a, bpar_range b);
bpar_range bpar_range_common(bpar_range a, bpar_range b);

// Any member that meets `range`, or NULL.
bpar_range *bpar_ranges_find(const bpar_range_set *set, bpar_range range);
// The range meets no member.
void bpar_ranges_insert(bpar_range_set *set, bpar_range *range);
void bpar_ranges_remove(bpar_range_set *set, bpar_range *member);
// Empties the set, and calls free() on its members.
void bpar_ranges_destroy(bpar_range_set *set);
