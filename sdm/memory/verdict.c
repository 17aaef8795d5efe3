#include "sdm/memory/verdict.h"

#include "sdm/decode/tuning.h"

// The checks are the guess's signature at some strength plus noise, or they are noise alone. With
// both strengths unknown, the odds of the first go as (1 - correlation^2)^(-(CHECKS - 1) / 2).
static float exactness(float correlation)
{
    if (correlation <= 0)
        return 0;
    float ratio =
        fmaxf(1 - correlation * correlation, 0) / (1 - EVEN_CORRELATION * EVEN_CORRELATION);
    return 1 / (1 + powf(ratio, (CHECKS - 1) / 2.0f));
}

// A half at `least`, and 1 from `margin` above it.
static float ramp(float value, float least, float margin)
{
    return CLAMP(0.5f + 0.5f * (value - least) / margin, 0, 1);
}

// Any vector shares a cell or two with a cue by chance. One that is as close as least_closeness
// shares this part of the cue's cells.
static float least_share(const Geometry *geometry)
{
    if (geometry->activation != ACTIVATE_SUBSETS)
        return geometry->is_sparse ? 0.25f : 0.05f;
    return powf(least_closeness(geometry), (float)geometry->parameters.mask_bits);
}

static float match_by_cells(const Geometry *geometry, const Guess *guess)
{
    float active = (float)guess->active;
    float least = fmaxf(least_share(geometry) * active, fminf(2.4f, 0.6f * active));
    return active > 0 ? ramp(guess->holders / least, 1, 0.5f) : 0;
}

// On skewed data a stranger may share most of its ones with some vector, but those are the popular
// ones, whose crowded cells weigh little. So a far cue must have some weight in common as well.
static float match_by_ones(const Geometry *geometry, List cue, const Guess *guess, List guessed)
{
    float close = closeness(cue, guessed, geometry->length);
    float match = ramp(close, least_closeness(geometry), 0.1f);
    if (geometry->activation != ACTIVATE_SUBSETS || close > 0.8f || guess->active == 0)
        return match;
    float least = least_share(geometry) / 2 * (float)guess->active;
    return fminf(match, ramp(guess->holders / least, 1, 0.5f));
}

float sdm_confidence(const Geometry *geometry, const History *history, List cue, const Guess *guess,
                     List guessed)
{
    float match = history->foreign_writes > 0 ? match_by_cells(geometry, guess)
                                              : match_by_ones(geometry, cue, guess, guessed);
    return exactness(guess->correlation) * match;
}
