// Ranges of addresses.
#pragma once

#include "base/integers.h"

#include <stdbool.h>

typedef struct {
    long low, high; // high is excluded
} bpar_range;

static inline bpar_range bpar_range_at(const void *address, unsigned long bytes)
{
    return (bpar_range){(long)address, (long)((unsigned long)address + bytes)};
}

static inline bpar_range bpar_range_moved(bpar_range range, long offset)
{
    return (bpar_range){range.low + offset, range.high + offset};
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
static inline bpar_range bpar_range_hull(bpar_range a, bpar_range b)
{
    if (bpar_range_empty(a) || bpar_range_empty(b))
        return bpar_range_empty(a) ? b : a;
    return (bpar_range){bpar_min(a.low, b.low), bpar_max(a.high, b.high)};
}

static inline bpar_range bpar_range_common(bpar_range a, bpar_range b)
{
    return (bpar_range){bpar_max(a.low, b.low), bpar_min(a.high, b.high)};
}
