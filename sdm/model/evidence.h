// How well a guess fits a reading. This is the same for every design and decoder.
#pragma once

#include "sdm/model/code.h"
#include "sdm/model/reading.h"

static inline int64_t vote_threshold(const Geometry *geometry, const int64_t *mean)
{
    int64_t strength = 0;
    for (int check = 0; check < CHECKS; check++)
        strength += mean[check] < 0 ? -mean[check] : mean[check];
    return others_vote(strength, mean[COUNT], geometry->parameters.ones, geometry->length);
}

static inline int shared_ones(List a, List b)
{
    int shared = 0;
    for (int i = 0, k = 0; i < a.count && k < b.count;) {
        uint32_t left = a.items[i], right = b.items[k];
        shared += left == right;
        i += left <= right;
        k += left >= right;
    }
    return shared;
}

static inline float closeness(List a, List b, int length)
{
    return closeness_of_counts(shared_ones(a, b), a.count, b.count, length);
}

// A vector at its own address matches a cue that is closer than this.
static inline float least_closeness(const Geometry *geometry)
{
    return geometry->is_sparse ? 0.64f : 0.5f;
}

static inline Guess weigh_signature(const Geometry *geometry, const int64_t *reading, int totals,
                                    uint64_t signature, int ones)
{
    Guess guess =
        start_guess(ones, reading[TALLY_ACTIVE], reading[TALLY_WRITTEN], reading[TALLY_WEIGHT]);
    for (int total = 0; total < totals && reading[TALLY_WRITTEN] > 0; total++) {
        float checks[CHECKS];
        for (int check = 0; check < CHECKS; check++)
            checks[check] = (float)reading_total(geometry, reading, total)[check];
        weigh_checks(&guess, signature, total, checks);
    }
    return guess;
}

static inline Guess weigh_guess(const Geometry *geometry, const int64_t *reading, int totals,
                                List positions)
{
    return weigh_signature(geometry, reading, totals,
                           signature_of(geometry->parameters.seed, positions), positions.count);
}
