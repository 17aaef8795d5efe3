// Hashes that are the same on every machine and in every run.
#pragma once

#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash + value + 1) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

// Does not depend on the members' order.
static inline uint64_t hash_set(const int *members, long count)
{
    uint64_t sum = 0;
    for (long k = 0; k < count; k++)
        sum += hash_add(0, (uint32_t)members[k]);
    return sum;
}

// An item to be sorted by a hash, so that equal ones come together.
typedef struct {
    uint64_t key;
    int index;
} Keyed;

static inline int compare_keyed(const void *left, const void *right)
{
    const Keyed *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->index - b->index;
}
