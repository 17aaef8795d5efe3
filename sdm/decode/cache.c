#include "sdm/decode/cache.h"

#include "common/memory.h"

#include <xxhash.h>

enum { CACHE_BYTES = 4 << 20 };

void sdm_cache_init(Cache *cache, const Geometry *geometry)
{
    size_t bytes = offsetof(CacheEntry, positions) + geometry->most_ones * sizeof(uint32_t);
    cache->entry_bytes = round_up((long)bytes, _Alignof(CacheEntry));
    cache->count = CACHE_BYTES / cache->entry_bytes;
    cache->entries = zeroed_new(CACHE_BYTES);
}

void sdm_cache_clear(Cache *cache)
{
    g_free(cache->entries);
}

CacheEntry *sdm_cache_find(Cache *cache, const Problem *problem, int totals,
                           bpar_sdm_decoder decoder)
{
    uint64_t setting = scramble((uint64_t)problem->fewest_ones << 32 |
                                (uint64_t)problem->most_ones << 8 | decoder);
    uint64_t seed =
        XXH3_64bits_withSeed(problem->hint.items, problem->hint.count * sizeof(uint32_t), setting);
    size_t bytes = sizeof(float) * totals * problem->model->geometry.counters;
    XXH128_hash_t key = XXH3_128bits_withSeed(problem->estimates, bytes, seed);
    CacheEntry *entry = (void *)(cache->entries + key.low64 % cache->count * cache->entry_bytes);
    if (entry->key[0] != key.low64 || entry->key[1] != key.high64) {
        entry->key[0] = key.low64;
        entry->key[1] = key.high64;
        entry->ones = -1;
    }
    return entry;
}
