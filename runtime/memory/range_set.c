// Members lie in sorted leaves. The leaves divide all addresses among themselves, and are both
// linked in order and kept in a treap. None is empty.
//
// Leaves come in large batches. The small nodes of tsearch would land between the program's rows,
// and uneven spacing slows a loop over short rows by half.
#include "memory/range_set.h"

#include "base/allocate.h"

#include <limits.h>
#include <string.h>

enum { LEAF_MEMBERS = 40, LEAVES_AT_ONCE = 256 };

typedef struct bpar_leaf {
    bpar_range share; // holds the last byte of each member
    struct bpar_leaf *lower, *higher;
    struct bpar_leaf *previous, *next;
    int count;
    bpar_entry members[LEAF_MEMBERS];
} bpar_leaf;

// ---- Leaves ----

static bpar_leaf *spare_leaves;

static bpar_leaf *new_leaf(void)
{
    static bpar_leaf *batch;
    static int used = LEAVES_AT_ONCE;
    bpar_leaf *self = spare_leaves;
    if (self) {
        spare_leaves = self->next;
        return self;
    }
    if (used == LEAVES_AT_ONCE) {
        batch = bpar_reallocate(NULL, LEAVES_AT_ONCE, sizeof *batch);
        used = 0;
    }
    return &batch[used++];
}

static void free_leaf(bpar_leaf *self)
{
    self->next = spare_leaves;
    spare_leaves = self;
}

// No leaf has a greater rank than its parent.
static unsigned long rank_of(const bpar_leaf *self)
{
    unsigned long mixed = (unsigned long)self * 0x9E3779B97F4A7C15UL;
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15UL;
}

static bpar_leaf **child_towards(bpar_leaf *self, long address)
{
    return address < self->share.low ? &self->lower : &self->higher;
}

// What points to the leaf that has the address.
static bpar_leaf **link_to(bpar_range_set *set, long address)
{
    bpar_leaf **link = &set->root;
    while (address < (*link)->share.low || address >= (*link)->share.high)
        link = child_towards(*link, address);
    return link;
}

static void plant(bpar_range_set *set, bpar_leaf *self)
{
    bpar_leaf **link = &set->root, **lower = &self->lower, **higher = &self->higher;
    while (*link && rank_of(*link) > rank_of(self))
        link = child_towards(*link, self->share.low);
    for (bpar_leaf *rest = *link; rest; rest = *child_towards(rest, self->share.low))
        if (rest->share.low < self->share.low)
            *lower = rest, lower = &rest->higher;
        else
            *higher = rest, higher = &rest->lower;
    *lower = *higher = NULL;
    *link = self;
}

static bpar_leaf *joined(bpar_leaf *lower, bpar_leaf *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (rank_of(lower) > rank_of(higher)) {
        lower->higher = joined(lower->higher, higher);
        return lower;
    }
    higher->lower = joined(lower, higher->lower);
    return higher;
}

static bpar_leaf *add_leaf(bpar_range_set *set, bpar_range share, bpar_leaf *previous)
{
    bpar_leaf *self = new_leaf();
    self->share = share;
    self->count = 0;
    self->previous = previous;
    self->next = previous ? previous->next : NULL;
    if (self->previous)
        self->previous->next = self;
    if (self->next)
        self->next->previous = self;
    plant(set, self);
    return self;
}

// A neighbour takes over its share.
static void remove_leaf(bpar_range_set *set, bpar_leaf *self)
{
    bpar_leaf **link = link_to(set, self->share.low);
    *link = joined(self->lower, self->higher);
    if (self->previous)
        self->previous->next = self->next;
    if (self->next)
        self->next->previous = self->previous;
    set->recent = self->previous ? self->previous : self->next;
    if (set->recent)
        set->recent->share = bpar_range_hull(set->recent->share, self->share);
    free_leaf(self);
}

static bpar_leaf *leaf_at(bpar_range_set *set, long address)
{
    if (address < set->recent->share.low || address >= set->recent->share.high)
        set->recent = *link_to(set, address);
    return set->recent;
}

// ---- Members ----

// The number of members that end at or before the address.
static int count_below(const bpar_leaf *self, long address)
{
    if (self->members[self->count - 1].range.high <= address)
        return self->count;
    const bpar_entry *first = self->members;
    for (int left = self->count; left > 1; left -= left / 2)
        first += first[left / 2 - 1].range.high <= address ? left / 2 : 0;
    return (int)(first - self->members);
}

// Leaves `recent` at the member's leaf.
static bpar_entry *find(bpar_range_set *set, bpar_range range)
{
    if (!set->root || bpar_range_empty(range))
        return NULL;
    bpar_leaf *self = leaf_at(set, range.low);
    int index = count_below(self, range.low);
    if (index < self->count)
        return self->members[index].range.low < range.high ? &self->members[index] : NULL;
    if (!self->next || self->next->members->range.low >= range.high)
        return NULL;
    set->recent = self->next;
    return self->next->members;
}

const bpar_entry *bpar_ranges_find(bpar_range_set *set, bpar_range range)
{
    return find(set, range);
}

// Moves the members from `kept` on to a new leaf.
static void split(bpar_range_set *set, bpar_leaf *self, int kept)
{
    bpar_range share = {self->members[kept].range.high - 1, self->share.high};
    self->share.high = share.low;
    bpar_leaf *upper = add_leaf(set, share, self);
    upper->count = self->count - kept;
    memcpy(upper->members, self->members + kept, upper->count * sizeof(bpar_entry));
    self->count = kept;
}

void bpar_ranges_insert(bpar_range_set *set, bpar_entry member)
{
    if (!set->root)
        set->recent = add_leaf(set, (bpar_range){LONG_MIN, LONG_MAX}, NULL);
    bpar_leaf *self = leaf_at(set, member.range.high - 1);
    int index = self->count ? count_below(self, member.range.low) : 0;
    if (index < self->count)
        memmove(self->members + index + 1, self->members + index,
                (self->count - index) * sizeof member);
    self->members[index] = member;
    // Members mostly come in rising order, and then leave full leaves behind.
    if (++self->count == LEAF_MEMBERS)
        split(set, self, index > LEAF_MEMBERS / 2 ? index : LEAF_MEMBERS / 2);
}

void bpar_ranges_remove(bpar_range_set *set, bpar_range range)
{
    for (bpar_entry *member; (member = find(set, range));) {
        bpar_leaf *self = set->recent;
        range.low = member->range.high;
        memmove(member, member + 1, (self->members + --self->count - member) * sizeof *member);
        if (!self->count)
            remove_leaf(set, self);
    }
}

void bpar_ranges_clear(bpar_range_set *set)
{
    for (bpar_leaf *self = set->root ? *link_to(set, LONG_MIN) : NULL, *next; self; self = next) {
        next = self->next;
        free_leaf(self);
    }
    *set = (bpar_range_set){0};
}
