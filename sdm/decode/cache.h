// Decoded vectors, by the rounded reading that they came from. A newcomer replaces the entry in
// its place, so the cache never grows.
#pragma once

#include "sdm/decode/problem.h"

typedef struct {
    uint64_t key[2];
    int32_t ones;
    uint32_t positions[];
} CacheEntry;

typedef struct {
    char *entries;
    size_t entry_bytes, count;
} Cache;

void sdm_cache_init(Cache *cache, const Geometry *geometry);
void sdm_cache_clear(Cache *cache);

// The entry for a problem with `totals` estimates. If it is new, its `ones` is -1, and the caller
// fills it in.
CacheEntry *sdm_cache_find(Cache *cache, const Problem *problem, int totals,
                           bpar_sdm_decoder decoder);
