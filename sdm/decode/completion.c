#include "sdm/decode/completion.h"

#include "sdm/decode/tuning.h"
#include "sdm/model/parcel.h"

#include <string.h>

// A certain signature has the signs of about five checks in six, or more. One wrong one in 180 has
// two in three, and only those are weighed.
enum { MOST_WRONG_SIGNS = CHECKS / 3 };

static uint64_t signs_of(const int64_t *checks)
{
    uint64_t signs = 0;
    for (int check = 0; check < CHECKS; check++)
        signs |= (uint64_t)(checks[check] > 0) << check;
    return signs;
}

static bool is_promising(uint64_t signature, const uint64_t *signs)
{
    bool is_near = false;
    for (int total = 0; total < TOTALS; total++)
        is_near |=
            __builtin_popcountll((signature ^ signs[total]) << (64 - CHECKS)) <= MOST_WRONG_SIGNS;
    return is_near;
}

static bool may_have(const History *history, uint32_t ones)
{
    return ones >= history->fewest_ones && ones <= history->most_ones;
}

// A vector inside another has no cell to itself, so the checks fit both alike. The cue then says
// which one is meant.
static bool keep_cue(const Geometry *geometry, const int64_t *reading, List cue, Guess *guess,
                     uint32_t *positions)
{
    Guess same = weigh_guess(geometry, reading, TOTALS, cue);
    if (same.correlation <= EVEN_CORRELATION)
        return false;
    *guess = same;
    memcpy(positions, cue.items, cue.count * sizeof *positions);
    return true;
}

static void extend_cue(const Geometry *geometry, const int64_t *reading, List cue, Guess *guess,
                       uint32_t *positions)
{
    uint64_t seed = geometry->parameters.seed, sum = signature_sum(seed, cue), signs[TOTALS];
    for (int total = 0; total < TOTALS; total++)
        signs[total] = signs_of(reading_total(geometry, reading, total));
    int passed = 0; // ones of the cue
    for (uint32_t position = 0; position < (uint32_t)geometry->length; position++) {
        if (passed < cue.count && cue.items[passed] == position) {
            passed++;
            continue;
        }
        uint64_t signature = signature_from(seed, sum + signature_sum(seed, (List){&position, 1}));
        if (!is_promising(signature, signs))
            continue;
        Guess tried = weigh_signature(geometry, reading, TOTALS, signature, cue.count + 1);
        if (tried.correlation < CERTAIN || tried.correlation <= guess->correlation)
            continue;
        *guess = tried;
        memcpy(positions, cue.items, cue.count * sizeof *positions);
        positions[cue.count] = position;
        sdm_sort_positions(positions, tried.ones);
    }
}

void sdm_complete_cue(const Geometry *geometry, const History *history, const int64_t *reading,
                      List cue, Guess *guess, uint32_t *positions)
{
    // A vector with all of the cue's ones was written to all of its cells.
    if (guess->correlation >= BEYOND_DOUBT ||
        reading[TALLY_WRITTEN] < MAX(reading[TALLY_ACTIVE], 1))
        return;
    if (may_have(history, cue.count) && keep_cue(geometry, reading, cue, guess, positions))
        return;
    if (guess->correlation < CERTAIN && may_have(history, cue.count + 1))
        extend_cue(geometry, reading, cue, guess, positions);
}
