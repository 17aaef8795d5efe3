// The default decoder: approximate message passing (Donoho, Maleki and Montanari, 2009), with a
// prior that each position is 0 or 1.
//
// Each round takes the residual of the current chances, sends it back through A to get a noisy
// view of every position, and turns that into new chances. The guess is the positions whose chance
// is above a half, and its signature says when to stop.
//
// Other vectors in a cell have the ones of its mask, which are ones of the cue. So a position of
// the hint is 0 or 1 plus a *surplus*, which is estimated too, and so kept out of the others'
// noise.
#pragma once

#include "sdm/kernels/arithmetic.h"
#include "sdm/kernels/guesses.h"

static void estimate(const Geometry *geometry, const int64_t *reading, int totals, float *estimates)
{
    int counters = geometry->counters;
    for (int total = 0; total < totals; total++) {
        const int64_t *sums = reading_total(geometry, reading, total);
        float scale = sums[COUNT] > 0 ? ESTIMATE_STEPS / (float)sums[COUNT] : 0;
        for (int i = 0; i < counters; i++) // adding 0 turns -0 into 0, for the cache
            estimates[total * counters + i] = rintf((float)sums[i] * scale) / ESTIMATE_STEPS + 0;
    }
}

typedef struct {
    const Problem *problem;
    int length, rows;        // both padded
    float *chances, *views;  // of the positions
    float *target, *product; // of the rows: what A x should be, and what it is
    float *residual;
    Mixture mixture;
    float *surpluses;      // at the ones of the hint; `chances` includes them
    float most_spread;     // the variance that they can have
    uint32_t outsider;     // the position outside the hint with the largest view
    float leeway;          // the sum of the surpluses' derivatives by their views
    float odds, hint_odds; // prior, as logarithms to base 2
    float memory;          // Onsager's term: the share of the last residual that the next keeps
} Passing;

// Takes the expected surpluses off the target. Returns false if what is left of the hint is clearly
// no more than any vector in its cells would give, so that nothing like it is stored.
static bool remove_surpluses(Passing *passing, float amplitude)
{
    const Problem *problem = passing->problem;
    const Geometry *geometry = &problem->model->geometry;
    float share = (float)geometry->parameters.mask_bits / (float)problem->hint.count;
    float others = fmaxf(1 - amplitude, 0) / amplitude, *target = passing->target;
    passing->most_spread = others * others * share * (1 - share) / 4;
    for (int row = 0; row < passing->rows; row++)
        target[row] -= others * share / HINT_CHANCE * passing->product[row];
    float energy = dot(passing->product, passing->product, passing->rows) + 1e-6f;
    float fit = dot(passing->product, target, passing->rows) / energy;
    float rest = fmaxf(dot(target, target, passing->rows) / energy - fit * fit, 0);
    return HINT_CHANCE * (fit + 2 * sqrtf(rest / (float)geometry->sums)) >= (share + 1) / 2 - 0.05f;
}

// Returns whether the rounds could find anything.
static bool start_passing(Passing *passing, const float *estimate, float amplitude)
{
    const Problem *problem = passing->problem;
    List hint = problem->hint;
    float ones = (float)(problem->fewest_ones + problem->most_ones) / 2;
    float unknown = fmaxf(ones - HINT_CHANCE * (float)hint.count, 1);
    passing->odds = log_odds(fminf(unknown / (float)problem->model->geometry.length, 0.5f));
    passing->hint_odds = log_odds(HINT_CHANCE);
    passing->memory = 0;
    // Equal chances compress to nothing, so they may as well start at 0.
    memset(passing->chances, 0, passing->length * sizeof(float));
    for (int row = 0; row < passing->rows; row++) {
        passing->target[row] = estimate[FIRST_SUM + row] / amplitude;
        passing->product[row] = passing->residual[row] = 0;
    }
    for (int i = 0; i < hint.count; i++) {
        const int8_t *signs =
            problem->model->matrix.by_column + (size_t)hint.items[i] * passing->rows;
        passing->chances[hint.items[i]] = HINT_CHANCE;
        for (int row = 0; row < passing->rows; row++)
            passing->product[row] += HINT_CHANCE * (float)signs[row];
    }
    return hint.count == 0 || remove_surpluses(passing, amplitude);
}

// Returns the variance of the views' noise.
static float update_views(Passing *passing)
{
    const Model *model = passing->problem->model;
    float rows = (float)model->geometry.sums, memory = passing->memory;
    float *restrict residual = passing->residual, *restrict views = passing->views;
    for (int row = 0; row < passing->rows; row++)
        residual[row] = passing->target[row] - passing->product[row] + memory * residual[row];
    float energy = dot(residual, residual, passing->rows);
    mix(model->matrix.by_row, model->geometry.sums, passing->length, residual, sqrtf(energy * rows),
        passing->mixture, views);
    for (int i = 0; i < passing->length; i++)
        views[i] = passing->chances[i] + views[i] * (1 / rows);
    return fmaxf(energy / (rows * rows), 1e-4f);
}

// The surpluses' mean, as far as it stands out from the noise, and their variance.
static void measure_surpluses(const Passing *passing, float variance, float *mean, float *spread)
{
    List hint = passing->problem->hint;
    float sum = 0, squares = 0, count = (float)MAX(hint.count, 1);
    for (int i = 0; i < hint.count; i++) {
        float gap = passing->views[hint.items[i]] - HINT_CHANCE;
        sum += gap;
        squares += gap * gap;
    }
    *spread = CLAMP((squares - sum * sum / count) / count - variance, 0, passing->most_spread);
    *mean = sum / count * *spread / (*spread + variance);
}

// Moves the hint's views to the surpluses, and puts nothing in their place.
static void set_hint_aside(Passing *passing)
{
    List hint = passing->problem->hint;
    int length = passing->problem->model->geometry.length;
    float *views = passing->views;
    for (int i = 0; i < hint.count; i++) {
        passing->surpluses[i] = views[hint.items[i]];
        views[hint.items[i]] = -INFINITY;
    }
    for (int i = length; i < passing->length; i++)
        views[i] = -INFINITY;
    passing->outsider = find_largest(views, passing->length);
}

// Replaces the views by the chances that they give.
static void weigh_views(Passing *passing, float variance)
{
    List hint = passing->problem->hint;
    float *views = passing->views, slope = LOG2_E / variance, odds = passing->odds;
    float mean, spread;
    measure_surpluses(passing, variance, &mean, &spread);
    float hint_slope = LOG2_E / (variance + spread), share = spread / (variance + spread);
    set_hint_aside(passing);
    for (int i = 0; i < passing->length; i++)
        views[i] = logistic(odds + (views[i] - 0.5f) * slope);
    for (int i = 0; i < hint.count; i++) {
        float view = passing->surpluses[i] - mean;
        float chance = logistic(passing->hint_odds + (view - 0.5f) * hint_slope);
        views[hint.items[i]] = chance;
        passing->surpluses[i] = mean + share * (view - chance);
    }
    passing->leeway = share * (float)hint.count;
}

// Moves the prior towards the right number of ones.
static void update_prior(Passing *passing, float variance)
{
    const Problem *problem = passing->problem;
    const float *views = passing->views;
    float ones = dot(views, NULL, passing->length), hint_doubt = 0;
    float doubt = fmaxf(ones - dot(views, views, passing->length), 0);
    float wanted = CLAMP(ones, (float)problem->fewest_ones, (float)problem->most_ones);
    float step = CLAMP((wanted - ones) / (doubt + 0.5f), -4, 4);
    passing->odds += step;
    passing->hint_odds += step;
    for (int i = 0; i < problem->hint.count; i++)
        hint_doubt += views[problem->hint.items[i]] * (1 - views[problem->hint.items[i]]);
    float firmness = 1 - passing->leeway / (float)MAX(problem->hint.count, 1);
    float derivatives =
        (doubt - hint_doubt * (1 - firmness * firmness)) / variance + passing->leeway;
    passing->memory = DAMPING * derivatives / (float)problem->model->geometry.sums +
                      (1 - DAMPING) * passing->memory;
}

// Moves the chances towards the views, which it uses up. Returns whether they are still moving.
static bool update_chances(Passing *passing)
{
    List hint = passing->problem->hint;
    float *restrict steps = passing->views, *restrict chances = passing->chances;
    for (int i = 0; i < hint.count; i++)
        steps[hint.items[i]] += passing->surpluses[i];
    for (int i = 0; i < passing->length; i++) {
        steps[i] -= chances[i];
        chances[i] += DAMPING * steps[i];
    }
    float bound = dot(chances, NULL, passing->length);
    for (int i = 0; i < hint.count; i++)
        bound -= 2 * fminf(chances[hint.items[i]], 0);
    mix(passing->problem->model->matrix.by_column, passing->length, passing->rows, chances,
        fmaxf(bound, 128), passing->mixture, passing->product);
    return dot(steps, steps, passing->length) >= SETTLED;
}

// Returns how many positions are likely ones.
static int take_guess(const Passing *passing, uint32_t *positions)
{
    int ones = 0;
    for (int first = 0; first < passing->length; first += LANES) {
        uint32_t bits = 0;
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; lane++)
            bits |= (uint32_t)(passing->views[first + lane] > 0.5f) << lane;
        for (; bits; bits &= bits - 1)
            positions[ones++] = first + __builtin_ctz(bits);
    }
    return ones;
}

// Most cues are a vector with one change at most, and that is found sooner, and under more load,
// than the chances settle.
static bool judge_round(const Passing *passing, Judge *judge, bool has_new_outsider)
{
    const Problem *problem = passing->problem;
    uint32_t *room = passing->mixture.offsets;
    int ones = problem->hint.count;
    if (has_new_outsider && ones > 0 && ones <= problem->most_ones &&
        ones < problem->model->geometry.length && consider_extended(judge, passing->outsider, room))
        return true;
    return consider_and_prune(judge, room, take_guess(passing, room));
}

static void pass_rounds(Passing *passing, const float *estimate, Judge *judge)
{
    List hint = passing->problem->hint;
    judge->checks = estimate;
    judge->amplitude = checks_amplitude(estimate);
    if (judge->amplitude == 0 || !start_passing(passing, estimate, judge->amplitude))
        return;
    uint32_t *room = passing->mixture.offsets;
    if (hint.count > 0 &&
        consider_and_prune(judge, memcpy(room, hint.items, hint.count * sizeof *room), hint.count))
        return;
    for (int round = 0; round < PASSING_ROUNDS; round++) {
        uint32_t outsider = passing->outsider;
        float variance = update_views(passing);
        weigh_views(passing, variance);
        if (judge_round(passing, judge, round == 0 || passing->outsider != outsider))
            return;
        update_prior(passing, variance);
        if (!update_chances(passing))
            return;
    }
}

static int pass_messages(const Problem *problem, const Scratch *scratch, uint32_t *positions)
{
    const Geometry *geometry = &problem->model->geometry;
    int length = geometry->padded_length, rows = geometry->counters - FIRST_SUM;
    float *numbers = scratch->messages, *rest = numbers + 3 * length + 3 * rows;
    Passing passing = {
        .problem = problem,
        .length = length,
        .rows = rows,
        .chances = numbers,
        .views = numbers + length,
        .target = numbers + 2 * length,
        .product = numbers + 2 * length + rows,
        .residual = numbers + 2 * length + 2 * rows,
        .surpluses = numbers + 2 * length + 3 * rows,
        .mixture = {(uint32_t *)rest, (int16_t *)(rest + length + rows), 0},
    };
    Judge judge = {.problem = problem, .correlation = -1};
    judge.positions = positions;
    for (int total = TOTALS - 1; total >= 0 && judge.correlation < BEYOND_DOUBT; total--)
        pass_rounds(&passing, problem->estimates + total * geometry->counters, &judge);
    return judge.ones;
}
