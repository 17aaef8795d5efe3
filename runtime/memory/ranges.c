#include "memory/ranges.h"

#include "base/fatal.h"
#include "base/integers.h"

#include <search.h>
#include <stdlib.h>

bpar_range bpar_range_hull(bpar_range a, bpar_range b)
{
    if (bpar_range_empty(a) || bpar_range_empty(b))
        return bpar_range_empty(a) ? b : a;
    return (bpar_range){bpar_min(a.low, b.low), bpar_max(a.high, b.high)};
}

bpar_range bpar_range_common(bpar_range a, bpar_range b)
{
    return (bpar_range){bpar_max(a.low, b.low), bpar_min(a.high, b.high)};
}

static int compare(const void *first, const void *second)
{
    const bpar_range *a = first, *b = second;
    return (a->low >= b->high) - (a->high <= b->low);
}

bpar_range *bpar_ranges_find(const bpar_range_set *set, bpar_range range)
{
    if (!set->root || bpar_range_empty(range))
        return NULL;
    bpar_range **found = (bpar_range **)tfind(&range, &set->root, compare);
    return found ? *found : NULL;
}

void bpar_ranges_insert(bpar_range_set *set, bpar_range *range)
{
    BPAR_REQUIRE(tsearch(range, &set->root, compare), "out of memory");
}

void bpar_ranges_remove(bpar_range_set *set, bpar_range *member)
{
    tdelete(member, &set->root, compare);
}

void bpar_ranges_destroy(bpar_range_set *set)
{
    tdestroy(set->root, free);
    set->root = NULL;
}
