// The classic designs' decoders, as in backend/cpu.c, and how well any guess fits its reading.
#include "sdm/device/kernels/decoding.h"

static inline int64_t vote_threshold(const DecoderShape *shape, GLOBAL const int64_t *mean)
{
    int64_t strength = 0;
#pragma unroll 9
    for (int check = 0; check < CHECKS; check++)
        strength += magnitude(mean[check]);
    return others_vote(strength, mean[COUNT], shape->usual_ones, shape->memory.length);
}

// A lane has a span of positions. It counts its ones, and then writes them after the earlier
// lanes'.
KERNEL(NARROW_LANES)
sdm_threshold(DecoderShape shape, GLOBAL const int64_t *readings, ANSWER_PARAMETERS)
{
    GROUP_VARIABLE int counts[NARROW_LANES];
    GLOBAL const int64_t *reading = own_reading(&shape, readings);
    GLOBAL const int64_t *total = total_of(&shape.memory, reading, shape.memory.totals - 1);
    int64_t threshold = shape.memory.totals == 1 ? vote_threshold(&shape, total) : 0;
    int length = reading[TALLY_WRITTEN] > 0 ? shape.memory.length : 0;
    int span = (length + NARROW_LANES - 1) / NARROW_LANES, first = this_lane() * span;
    int end = MIN(first + span, length), ones = 0;
    for (int position = first; position < end; position++)
        ones += total[FIRST_SUM + position] > threshold;
    counts[this_lane()] = ones;
    synchronise();
    ones = 0;
    for (int lane = 0; lane < this_lane(); lane++)
        ones += counts[lane];
    for (int position = first; position < end; position++)
        if (total[FIRST_SUM + position] > threshold)
            positions[own_cue(&shape) * shape.most_ones + ones++] = position;
    if (this_lane() == NARROW_LANES - 1)
        guesses[own_cue(&shape)].ones = ones;
}

// A lane fills in the rest of a guess that has its ones.
KERNEL(NARROW_LANES)
sdm_weigh(DecoderShape shape, GLOBAL const int64_t *readings, GLOBAL Guess *guesses,
          GLOBAL const uint32_t *positions)
{
    int cue = this_group() * NARROW_LANES + this_lane();
    if (cue >= shape.memory.queries)
        return;
    GLOBAL const int64_t *reading = readings + reading_start(&shape.memory, cue);
    Ones ones = {positions + cue * shape.most_ones, guesses[cue].ones};
    uint64_t signature = signature_from(shape.memory.seed, sum_terms(shape.memory.seed, ones));
    Guess guess = start_guess(ones.count, reading[TALLY_ACTIVE], reading[TALLY_WRITTEN],
                              reading[TALLY_WEIGHT]);
    ROLLED
    for (int total = 0; total < shape.memory.totals && guess.written > 0; total++) {
        float checks[CHECKS];
#pragma unroll
        for (int check = 0; check < CHECKS; check++)
            checks[check] = (float)total_of(&shape.memory, reading, total)[check];
        weigh_checks(&guess, signature, total, checks);
    }
    guesses[cue] = guess;
}
