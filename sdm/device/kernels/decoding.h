// What the decoders share. A group decodes one cue. Each float comes from the same
// operations in the same order as on the processor, so both give the same vector.
//
// Every lane reaches every synchronise(). Between two of them, all lanes work on a vector or the
// *leader* works alone on a short list.
#pragma once

#include "sdm/decode/problem.h"
#include "sdm/decode/tuning.h"
#include "sdm/device/kernels/lists.h"

// Cue i has its ones from positions[i * most_ones] on. A decoder sets only their number in the
// guess.
#define ANSWER_PARAMETERS GLOBAL Guess *guesses, GLOBAL uint32_t *positions
#define DECODER_PARAMETERS                                                                         \
    DecoderShape shape, GLOBAL const uint32_t *cues, GLOBAL const int64_t *readings,               \
        GLOBAL const int8_t *by_row, GLOBAL const int8_t *by_column, GLOBAL float *workspaces,     \
        ANSWER_PARAMETERS

#define FOR_ALL(index, count) FOR_LANES (index, count, NARROW_LANES)

static inline bool leads(void)
{
    return this_lane() == 0;
}

static inline int own_cue(const DecoderShape *shape)
{
    return shape->first + this_group();
}

static inline GLOBAL const int64_t *own_reading(const DecoderShape *shape,
                                                GLOBAL const int64_t *readings)
{
    return readings + reading_start(&shape->memory, own_cue(shape));
}

// Takes words from the front of a workspace.
static inline GLOBAL float *take_words(GLOBAL float **rest, int count)
{
    *rest += count;
    return *rest - count;
}

static inline void estimate_total(GLOBAL const int64_t *reading, int counters, int total,
                                  GLOBAL float *estimate)
{
    GLOBAL const int64_t *sums = reading + TALLY_FIELDS + total * counters;
    float scale = sums[COUNT] > 0 ? ESTIMATE_STEPS / (float)sums[COUNT] : 0;
    FOR_ALL(i, counters)
    estimate[i] = rintf((float)sums[i] * scale) / ESTIMATE_STEPS + 0;
}

// For the formulas, which take a lane's own memory.
static inline void copy_checks(GLOBAL const float *estimate, float *checks)
{
#pragma unroll
    for (int check = 0; check < CHECKS; check++)
        checks[check] = estimate[check];
}

static inline float amplitude_of(GLOBAL const float *estimate)
{
    float checks[CHECKS];
    copy_checks(estimate, checks);
    return checks_amplitude(checks);
}

// Each lane finds the places of some of the ones by counting those below.
static inline void give_answer(const DecoderShape *shape, Ones ones, ANSWER_PARAMETERS)
{
    if (leads())
        guesses[own_cue(shape)].ones = ones.count;
    FOR_ALL(i, ones.count)
    {
        int place = 0;
        ROLLED
        for (int k = 0; k < ones.count; k++)
            place += ones.items[k] < ones.items[i];
        positions[own_cue(shape) * shape->most_ones + place] = ones.items[i];
    }
}
