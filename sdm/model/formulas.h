// Arithmetic on one lane's own numbers. The kernels of device/ compile this text too, so it keeps
// to the C of gpu/dialect.h, and its constants are listed in device/program.c.
#pragma once

#include "sdm/model/random.h"
#include "sdm/model/reading.h"

static inline uint64_t signature_from(uint64_t seed, uint64_t sum)
{
    return draw(draw(seed, STREAM_SIGNATURES), sum);
}

static inline int sign_of_bit(uint32_t bits, int bit)
{
    return (int)(bits >> bit & 1) * 2 - 1;
}

static inline int signature_sign(uint64_t signature, int check)
{
    return sign_of_bit((uint32_t)(check < 32 ? signature : signature >> 32), check % 32);
}

// In a fixed order, and by halves of the signature, which vectorises. The halves overlap in one
// check, so that both are whole vectors.
static inline float signature_product(uint64_t signature, const float *checks)
{
    enum { PARTS = 8, HALF = 32 };
    uint32_t low = (uint32_t)signature, high = (uint32_t)(signature >> (CHECKS - HALF));
    float terms[HALF], parts[PARTS];
    for (int i = 0; i < HALF; i++)
        terms[i] = (float)sign_of_bit(low, i) * checks[i] +
                   (float)(i > 0 ? sign_of_bit(high, i) : 0) * checks[CHECKS - HALF + i];
    for (int i = 0; i < PARTS; i++)
        parts[i] = terms[i] + terms[i + PARTS] + (terms[i + 2 * PARTS] + terms[i + 3 * PARTS]);
    return parts[0] + parts[4] + (parts[2] + parts[6]) +
           (parts[1] + parts[5] + (parts[3] + parts[7]));
}

// The root mean square of the checks. Signatures are signs, so this is the share of the strongest
// vector in the reading, and a little more for the others.
static inline float checks_amplitude(const float *checks)
{
    float squares[CHECKS];
    for (int check = 0; check < CHECKS; check++)
        squares[check] = checks[check] * checks[check];
    return sqrtf(signature_product(~(uint64_t)0, squares) / CHECKS);
}

static inline float signature_correlation(uint64_t signature, const float *checks)
{
    float amplitude = checks_amplitude(checks);
    return amplitude > 0 ? signature_product(signature, checks) / (CHECKS * amplitude) : 0;
}

typedef struct {
    int32_t ones;
    uint32_t active, written; // cells
    float correlation;        // of its signature with the checks, from -1 to 1
    // In the mean, where a cell with count 1 has UNIT_WEIGHT:
    float weight;   // of the written cells
    float strength; // of the guess's signature
} Guess;

// From a reading's tally, before its checks are weighed.
static inline Guess start_guess(int ones, int64_t active, int64_t written, int64_t weight)
{
    Guess guess = {ones, (uint32_t)active, (uint32_t)written, 0, (float)weight, 0};
    return guess;
}

static inline void weigh_checks(Guess *guess, uint64_t signature, int total, const float *checks)
{
    guess->correlation = fmaxf(guess->correlation, signature_correlation(signature, checks));
    if (total == TOTAL_MEAN)
        guess->strength = signature_product(signature, checks) / CHECKS;
}

// In the classic designs, what the mean holds at a position on average for all vectors but the
// strongest. Sparse vectors push every position down, so a sign would lose the ones. `strength` is
// the sum of the checks' magnitudes.
static inline int64_t others_vote(int64_t strength, int64_t count, int64_t ones, int length)
{
    return ones > 0 ? (count - strength / CHECKS) / length * (2 * ones - length) : 0;
}

// A raw read is this total of a reading, scaled by its count.
static inline int raw_total(bool is_compressed)
{
    return is_compressed ? TOTAL_MEAN : TOTAL_SUMS;
}

static inline double raw_scale(bool is_compressed, int64_t count)
{
    return is_compressed && count > 0 ? 1 / (double)count : 1;
}

// A fuller cell adds this for each counter to the mean. In the second total it has the weight of a
// cell with MOST_NARROW_COUNT.
static inline int64_t heavy_term(int64_t counter, int64_t count)
{
    return (int64_t)rint((double)counter * (UNIT_WEIGHT / (double)count));
}

// How much of the shorter of two lists the other has too: 0 for what chance gives, 1 for all of it.
static inline float closeness_of_counts(int shared, int a, int b, int length)
{
    if (shared == a && shared == b)
        return 1;
    float fewer = (float)MIN(a, b), more = (float)MAX(a, b);
    float chance = fewer * more / (float)length;
    return chance < fewer ? ((float)shared - chance) / (fewer - chance) : 0;
}

// 1 / (1 + 2^-x), to about a thousandth.
static inline float logistic(float x)
{
    float power = x < -30 ? 30 : (x > 30 ? -30 : -x), whole = floorf(power), rest = power - whole;
    union {
        int32_t bits;
        float value;
    } scale = {((int32_t)whole + 127) << 23};
    return 1 / (1 + scale.value * (1 + rest * (0.6565f + rest * 0.3435f)));
}

// To base 2. Libraries differ in the last bit of a logarithm, and rounding from double hides that.
static inline float log_odds(float chance)
{
    return (float)log2((double)(chance / (1 - chance)));
}
