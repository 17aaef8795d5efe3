#include "sdm/memory/verdict.h"

#include "sdm/decode/tuning.h"

// The checks are the guess's signature at some strength plus noise, or they are noise alone. With
// both strengths unknown, the odds of the first go as (1 - correlation^2)^(-(CHECKS - 1) / 2).
static float exactness(float correlation)
{
    float ratio = MAX(1 - correlation * correlation, 0) / (1 - EVEN_CORRELATION * EVEN_CORRELATION);
    double power = 1, square = ratio; // floats would underflow, which is slow
    for (int exponent = (CHECKS - 1) / 2; exponent > 0; exponent /= 2) {
        power *= exponent % 2 ? square : 1;
        square *= square;
    }
    return (float)(1 / (1 + power));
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

// A guess's part in the active cells. Each weighs 1 over its count, and 1 if it was never written.
typedef struct {
    float active;
    float owned;   // the guess's parts of their counts, added up
    float weight;  // of all; where writes are heavy, at least what it owns
    float holders; // about how many of them hold it
    float fair;    // what a vector in all of them would own, if the others were spread evenly
} Holding;

// One nearly empty cell among full ones can carry most of the weight, so a cell's worth does not
// count for the holders.
static Holding holding_of(const Standard *standard, const Guess *guess)
{
    float active = (float)guess->active, owned = guess->strength / UNIT_WEIGHT;
    float written = MAX(MAX(guess->weight, 1) / UNIT_WEIGHT, owned);
    float weight = written + (float)(guess->active - guess->written);
    float doubtful = MIN(1, written / 2), share = (owned - doubtful) / (written - doubtful);
    return (Holding){active, owned, weight, active * share * written / weight,
                     active * standard->fair_share};
}

static float match_by_cells(const Standard *standard, const Holding *holding)
{
    float least = MAX(standard->least_share * holding->active, MIN(2.4f, 0.6f * holding->active));
    return ramp(holding->holders / least, 1, 0.5f);
}

// A far cue must have some cells' weight in common with the guess, and not ones alone.
static float match_by_ones(const Standard *standard, const Guess *guess, float close)
{
    float match = ramp(close, least_closeness(standard->geometry), 0.1f);
    if (standard->geometry->activation != ACTIVATE_SUBSETS || close > 0.8f)
        return match;
    Holding holding = holding_of(standard, guess);
    float least = standard->least_share / 2 * holding.active;
    return fminf(match, ramp(holding.holders / least, 1, 0.5f));
}

// ---- Crowds ----
//
// Where positions are popular, or vectors come in families, a stranger shares most of its ones with
// some stored vector. Many others have those too, so their cells are crowded, and the vector owns
// little of each.

static bool is_crowded(const Standard *standard, const Holding *holding)
{
    float slack = 0.03f + 1.5f * standard->scatter / sqrtf(holding->active);
    return standard->geometry->activation == ACTIVATE_SUBSETS &&
           holding->weight < holding->fair * (1 - slack);
}

// If m of the shared ones are common, the crowded part of the shared cells is (m / shared)^K. The
// other shared ones single the guess out, and must be about as many as those that differ.
static float stand_out_by_ones(const Geometry *geometry, const Holding *holding, Overlap overlap,
                               int differing)
{
    int bits = geometry->parameters.mask_bits, shared = overlap.shared;
    if (shared < bits)
        return 0;
    float held = (float)(sdm_choose(shared, bits) / sdm_choose(overlap.cue, bits));
    float luck = 0.7f / holding->active; // in how many of the shared subsets have a cell
    float common =
        powf(CLAMP(1 - (holding->owned / holding->fair - luck) / held, 0, 1), 1 / (float)bits);
    return ramp((float)shared * (1 - common) / (1.25f * (float)differing - 1), 1, 0.5f);
}

// The more crowded the cells are, the more of their weight the value must have. It needs two cells'
// worth as well, since one rare position in common gives a stranger one.
static float stand_out_by_cells(const Holding *holding)
{
    float least = fminf(sqrtf(0.12f * holding->fair / holding->weight), 0.93f);
    float fewest = MIN(2, 0.6f * holding->active);
    return fminf(ramp(holding->owned / holding->weight, least, 0.07f),
                 ramp(holding->owned / fewest, 1, 0.5f));
}

// ---- The verdict ----

Standard sdm_standard(const Geometry *geometry, const History *history)
{
    double others = (double)MAX(history->writes, 1) * geometry->active_cells /
                    (double)geometry->parameters.cells;
    return (Standard){geometry, history->foreign_writes == 0, least_share(geometry),
                      others > 0 ? (float)(-expm1(-others) / others) : 1,
                      (float)sqrt(others / (4 + others * others))};
}

static float match_own_address(const Standard *standard, Overlap overlap, const Guess *first,
                               const Guess *guess)
{
    const Geometry *geometry = standard->geometry;
    float close = closeness_of_counts(overlap.shared, overlap.cue, guess->ones, geometry->length);
    float match = match_by_ones(standard, guess, close);
    int differing = MIN(overlap.cue, guess->ones) - overlap.shared;
    if (differing <= 1) // always taken for damage
        return match;
    Holding holding = holding_of(standard, first);
    return is_crowded(standard, &holding)
               ? fminf(match, stand_out_by_ones(geometry, &holding, overlap, differing))
               : match;
}

static float match_other_address(const Standard *standard, const Guess *guess)
{
    Holding holding = holding_of(standard, guess);
    float match = match_by_cells(standard, &holding);
    return is_crowded(standard, &holding) ? fminf(match, stand_out_by_cells(&holding)) : match;
}

float sdm_confidence(const Standard *standard, Overlap overlap, const Guess *first,
                     const Guess *guess)
{
    if (guess->correlation <= 0)
        return 0;
    return exactness(guess->correlation) * (standard->knows_addresses
                                                ? match_own_address(standard, overlap, first, guess)
                                                : match_other_address(standard, guess));
}
