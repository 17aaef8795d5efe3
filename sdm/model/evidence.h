// How well a guess fits a reading. This is the same for every design and decoder.
#pragma once

#include "sdm/model/code.h"
#include "sdm/model/reading.h"

typedef struct {
    int32_t ones;
    uint32_t active;   // cells
    float correlation; // of its signature with the checks, from -1 to 1
    float holders;     // about how many of the active cells hold it
} Guess;

static inline float signature_correlation(uint64_t signature, const float *checks)
{
    float amplitude = checks_amplitude(checks);
    return amplitude > 0 ? signature_product(signature, checks) / (CHECKS * amplitude) : 0;
}

// In the classic designs, what the mean holds at a position on average for all vectors but the
// strongest. Sparse vectors push every position down, so a sign would lose the ones.
static inline int64_t vote_threshold(const Geometry *geometry, const int64_t *mean)
{
    int64_t strongest = 0, ones = geometry->parameters.ones;
    for (int check = 0; check < CHECKS; check++)
        strongest += mean[check] < 0 ? -mean[check] : mean[check];
    int64_t others = mean[COUNT] - strongest / CHECKS;
    return ones > 0 ? others / geometry->length * (2 * ones - geometry->length) : 0;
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

// The share of the active cells that hold a vector, from its weight in the mean. An unwritten cell
// would have had the greatest weight, so it counts with that. One nearly empty cell among full ones
// can carry most of the weight, so a cell's worth does not count.
static inline float held_share(const int64_t *reading, float weight)
{
    int64_t unwritten = reading[TALLY_ACTIVE] - reading[TALLY_WRITTEN];
    float written = (float)reading[TALLY_WEIGHT], all = written + (float)(unwritten * UNIT_WEIGHT);
    float doubtful = fminf(UNIT_WEIGHT, written / 2);
    float share = fminf(1, (weight - doubtful) / fmaxf(1, written - doubtful));
    return share * written / all;
}

static inline Guess weigh_signature(const Geometry *geometry, const int64_t *reading, int totals,
                                    uint64_t signature, int ones)
{
    Guess guess = {ones, (uint32_t)reading[TALLY_ACTIVE], 0, 0};
    for (int total = 0; total < totals && reading[TALLY_WRITTEN] > 0; total++) {
        float checks[CHECKS];
        for (int check = 0; check < CHECKS; check++)
            checks[check] = (float)reading_total(geometry, reading, total)[check];
        guess.correlation = fmaxf(guess.correlation, signature_correlation(signature, checks));
        if (total == TOTAL_MEAN)
            guess.holders = (float)guess.active *
                            held_share(reading, signature_product(signature, checks) / CHECKS);
    }
    return guess;
}

static inline Guess weigh_guess(const Geometry *geometry, const int64_t *reading, int totals,
                                List positions)
{
    return weigh_signature(geometry, reading, totals,
                           signature_of(geometry->parameters.seed, positions), positions.count);
}
