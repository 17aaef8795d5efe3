// Tests the guesses of message passing by their signatures, as kernels/guesses.h does. Only the
// leader calls these. A guess's ones are in any order, so they are never sorted or moved.
#pragma once

#include "sdm/device/kernels/decoding.h"

typedef struct {
    float correlation;
    int ones;
} Best;

typedef struct {
    DecoderShape shape;
    Ones hint;
    GLOBAL const float *checks; // of the total in hand
    float amplitude;
    SHARED Best *best;
    GLOBAL uint32_t *positions; // of the best
} Judge;

enum { NO_POSITION = -1 };

// The ones of a list, with one more and one fewer unless those are NO_POSITION.
typedef struct {
    Ones list;
    int added, dropped;
    int shared; // with the hint
} Candidate;

static inline int listed_ones(const Candidate *guess)
{
    return guess->list.count + (guess->added != NO_POSITION);
}

static inline int listed_one(const Candidate *guess, int index)
{
    return index < guess->list.count ? (int)guess->list.items[index] : guess->added;
}

static inline bool may_have(const Judge *judge, int ones)
{
    return ones >= judge->shape.fewest_written && ones <= judge->shape.most_written;
}

static inline float correlate(const Judge *judge, uint64_t sum)
{
    float checks[CHECKS];
    copy_checks(judge->checks, checks);
    return signature_product(signature_from(judge->shape.memory.seed, sum), checks) /
           (CHECKS * judge->amplitude);
}

// Returns whether the guess is certain.
static inline bool consider(const Judge *judge, const Candidate *guess, float correlation)
{
    int ones = listed_ones(guess) - (guess->dropped != NO_POSITION), hinted = judge->hint.count;
    if (correlation > judge->best->correlation &&
        (hinted == 0 ||
         closeness_of_counts(guess->shared, hinted, ones, judge->shape.memory.length) >
             judge->shape.least_closeness)) {
        ROLLED
        for (int i = 0, kept = 0; i < listed_ones(guess); i++)
            if (listed_one(guess, i) != guess->dropped)
                judge->positions[kept++] = listed_one(guess, i);
        judge->best->ones = ones;
        judge->best->correlation = correlation;
    }
    return correlation >= CERTAIN;
}

// Considers the guess, and then all of it but the lowest one without which it is certain.
static inline bool consider_and_prune(const Judge *judge, Candidate guess)
{
    int ones = listed_ones(&guess);
    bool may_prune = judge->hint.count > 0 && may_have(judge, ones - 1);
    if (!may_prune && !may_have(judge, ones))
        return false;
    uint64_t seed = judge->shape.memory.seed, sum = 0;
    ROLLED
    for (int i = 0; i < ones; i++)
        sum += position_term(seed, listed_one(&guess, i));
    float found = -1;
    // Index -1 stands for the whole guess.
    ROLLED
    for (int i = -may_have(judge, ones); i < (may_prune ? ones : 0); i++) {
        int position = i < 0 ? NO_POSITION : listed_one(&guess, i);
        float correlation = correlate(judge, sum - (i < 0 ? 0 : position_term(seed, position)));
        if (i < 0 && consider(judge, &guess, correlation))
            return true;
        if (correlation >= CERTAIN && (guess.dropped == NO_POSITION || position < guess.dropped)) {
            guess.dropped = position;
            found = correlation;
        }
    }
    if (guess.dropped == NO_POSITION)
        return false;
    guess.shared -= has_one(judge->hint, guess.dropped);
    return consider(judge, &guess, found);
}
