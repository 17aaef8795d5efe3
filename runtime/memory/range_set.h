// Sets of disjoint ranges of addresses. An operation near the one before it takes constant time, so
// the rows of a table cost less to enter than they did to allocate.
#pragma once

#include "memory/ranges.h"

typedef struct {
    bpar_range range;
    int owner, part; // the caller's
} bpar_entry;

// A zeroed set is empty.
typedef struct {
    struct bpar_leaf *root, *recent;
} bpar_range_set;

// The lowest member that meets `range`, or NULL. It lasts until the set changes.
const bpar_entry *bpar_ranges_find(bpar_range_set *set, bpar_range range);
// Its range is not empty, and meets no member.
void bpar_ranges_insert(bpar_range_set *set, bpar_entry member);
// Removes all members that meet `range`.
void bpar_ranges_remove(bpar_range_set *set, bpar_range range);
void bpar_ranges_clear(bpar_range_set *set);

static inline bool bpar_ranges_exist(const bpar_range_set *set)
{
    return set->root;
}
