// The least of some keys that keep changing, by a tournament. Ties go to the first.
#pragma once

#include "common/memory.h"

#include <math.h>

typedef struct {
    long leaves; // a power of two; those past the last key hold infinity
    double *keys;
    int *winners; // node n is played between nodes 2n and 2n + 1
} Ranking;

static inline Ranking ranking_new(int count)
{
    long leaves = 1L << g_bit_storage(count - 1);
    Ranking ranking = {leaves, ZEROED_NEW(double, leaves), ZEROED_NEW(int, 2 * leaves)};
    for (int i = 0; i < leaves; i++) {
        ranking.keys[i] = INFINITY;
        ranking.winners[leaves + i] = i;
    }
    return ranking;
}

static inline void ranking_clear(Ranking *ranking)
{
    g_free(ranking->keys);
    g_free(ranking->winners);
}

static inline void ranking_play(const Ranking *ranking, long node)
{
    int left = ranking->winners[2 * node], right = ranking->winners[2 * node + 1];
    ranking->winners[node] = ranking->keys[right] < ranking->keys[left] ? right : left;
}

// Call it after writing to the keys.
static inline void ranking_replay(const Ranking *ranking)
{
    for (long node = ranking->leaves - 1; node > 0; node--)
        ranking_play(ranking, node);
}

static inline void ranking_set(const Ranking *ranking, int index, double key)
{
    ranking->keys[index] = key;
    for (long node = (ranking->leaves + index) / 2; node > 0; node /= 2)
        ranking_play(ranking, node);
}

static inline int ranking_least(const Ranking *ranking)
{
    return ranking->winners[1];
}
