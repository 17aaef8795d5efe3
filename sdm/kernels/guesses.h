// Tests the guesses of message passing by their signatures, and keeps the best.
#pragma once

#include "sdm/decode/tuning.h"
#include "sdm/kernels/kernels.h"
#include "sdm/model/evidence.h"
#include "sdm/model/parcel.h"

#include <string.h>

typedef struct {
    const Problem *problem;
    const float *checks; // of the total in hand
    float amplitude;
    uint32_t *positions; // these three are the best guess's
    int ones;
    float correlation;
} Judge;

static inline bool may_have(const Problem *problem, int ones)
{
    return ones >= problem->fewest_ones && ones <= problem->most_ones;
}

static inline float correlate(const Judge *judge, uint64_t sum)
{
    uint64_t signature = signature_from(judge->problem->model->geometry.parameters.seed, sum);
    return signature_product(signature, judge->checks) / (CHECKS * judge->amplitude);
}

// Returns whether the guess is certain. One far from the hint is another vector of some cell.
static bool consider(Judge *judge, List guess)
{
    const Problem *problem = judge->problem;
    const Geometry *geometry = &problem->model->geometry;
    if (!may_have(problem, guess.count))
        return false;
    float correlation = correlate(judge, signature_sum(geometry->parameters.seed, guess));
    if (correlation > judge->correlation &&
        (problem->hint.count == 0 ||
         closeness(problem->hint, guess, geometry->length) > least_closeness(geometry))) {
        memcpy(judge->positions, guess.items, guess.count * sizeof *guess.items);
        judge->ones = guess.count;
        judge->correlation = correlation;
    }
    return correlation >= CERTAIN;
}

// Considers the positions, and then all of them but one. Under load the sums hide which one of a
// cue is wrong, but the signature shows it. With so many tries, only a certain one counts.
static bool consider_and_prune(Judge *judge, uint32_t *positions, int ones)
{
    const Problem *problem = judge->problem;
    if (consider(judge, (List){positions, ones}))
        return true;
    if (problem->hint.count == 0 || !may_have(problem, ones - 1))
        return false;
    uint64_t seed = problem->model->geometry.parameters.seed;
    uint64_t sum = signature_sum(seed, (List){positions, ones});
    for (int i = 0; i < ones; i++)
        if (correlate(judge, sum - signature_sum(seed, (List){positions + i, 1})) >= CERTAIN) {
            memmove(positions + i, positions + i + 1, (ones - i - 1) * sizeof *positions);
            return consider(judge, (List){positions, ones - 1});
        }
    return false;
}

// The hint with one more 1. `room` takes the guess.
static bool consider_extended(Judge *judge, uint32_t position, uint32_t *room)
{
    List hint = judge->problem->hint;
    memcpy(room, hint.items, hint.count * sizeof *room);
    room[hint.count] = position;
    sdm_sort_positions(room, hint.count + 1);
    return consider_and_prune(judge, room, hint.count + 1);
}
