// The default decoder: approximate message passing (Donoho, Maleki and Montanari, 2009), with a
// prior that each position is 0 or 1.
//
// Each round takes the residual of the current chances, sends it back through A to get a noisy
// view of every position, and turns that into new chances. The guess is the positions whose chance
// is above a half, and its signature says when to stop. The products with A are in 16-bit integers
// and float sums have a fixed order, so every instruction set takes the same steps.
#pragma once

#include "sdm/kernels/kernels.h"
#include "sdm/kernels/vector.h"
#include "sdm/model/evidence.h"

enum { MOST_ROUNDS = 30, SUM_LANES = 16 };

static const float DAMPING = 0.7f;
// A wrong guess correlates this well once in 200 million.
static const float CERTAIN = 0.83f;
// That a one of the hint belongs to the vector.
static const float HINT_CHANCE = 0.9f;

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

// ---- Arithmetic ----

// Counts are multiples of SUM_LANES.
INLINE float dot(const float *a, const float *b, int count)
{
    float lanes[SUM_LANES] = {0};
    for (int first = 0; first < count; first += SUM_LANES)
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; lane++)
            lanes[lane] += a[first + lane] * (b ? b[first + lane] : 1);
#pragma GCC unroll 4
    for (int width = SUM_LANES / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            lanes[lane] += lanes[lane + width];
    return lanes[0];
}

// 1 / (1 + 2^-x), to about a thousandth.
INLINE float logistic(float x)
{
    float power = x < -30 ? 30 : (x > 30 ? -30 : -x), whole = floorf(power), rest = power - whole;
    union {
        int32_t bits;
        float value;
    } scale = {((int32_t)whole + 127) << 23};
    return 1 / (1 + scale.value * (1 + rest * (0.6565f + rest * 0.3435f)));
}

// A sum of some lines of a matrix of signs, each with a weight.
typedef struct {
    uint32_t *offsets;
    int16_t *weights;
    int count;
} Mixture;

INLINE void mix_part(const int8_t *matrix, const Mixture *mixture, int width, float scale,
                     float *sums)
{
    int16_t part[4 * LANES] = {0};
    for (int i = 0; i < mixture->count; i++) {
        const int8_t *signs = matrix + mixture->offsets[i];
        int16_t weight = mixture->weights[i];
#pragma GCC unroll 1
        for (int lane = 0; lane < width; lane++)
            part[lane] = (int16_t)(part[lane] + weight * signs[lane]);
    }
    for (int lane = 0; lane < width; lane++)
        sums[lane] = scale * (float)part[lane];
}

// Sums `lines` lines of `width` signs by the weights, whose magnitudes add up to at most `bound`.
// Weights that round to 0, as most chances do, cost nothing.
static void mix(const int8_t *matrix, int lines, int width, const float *weights, float bound,
                Mixture mixture, float *sums)
{
    float scale = (float)(INT16_MAX - 1) / (bound + 1e-6f);
    for (int line = 0; line < lines; line++)
        mixture.weights[line] = (int16_t)(weights[line] * scale);
    for (int line = 0; line < lines; line++) {
        int16_t weight = mixture.weights[line];
        mixture.offsets[mixture.count] = (uint32_t)line * width;
        mixture.weights[mixture.count] = weight;
        mixture.count += weight != 0;
    }
    int first = 0;
    for (; first + 4 * LANES <= width; first += 4 * LANES)
        mix_part(matrix + first, &mixture, 4 * LANES, 1 / scale, sums + first);
    for (; first < width; first += LANES)
        mix_part(matrix + first, &mixture, LANES, 1 / scale, sums + first);
}

// ---- Rounds ----

typedef struct {
    const Problem *problem;
    int length, rows;        // both padded
    float *chances, *views;  // of the positions
    float *target, *product; // of the rows: what A x should be, and what it is
    float *residual;
    Mixture mixture;
    float odds, hint_odds; // prior, as logarithms to base 2
    float hint_variance;   // of a view, beyond the residual's
    float memory;          // Onsager's term: the share of the last residual that the next keeps
} Passing;

INLINE float log_odds(float chance)
{
    return log2f(chance / (1 - chance));
}

// Other vectors in a cell have the ones of its mask, which are ones of the cue. Their expected part
// is taken off the target; by how much a given one is over or under that is noise.
static void remove_masks(Passing *passing, float amplitude)
{
    const Problem *problem = passing->problem;
    float share = (float)problem->model->geometry.parameters.mask_bits / (float)problem->hint.count;
    float others = fmaxf(1 - amplitude, 0) / amplitude;
    passing->hint_variance = others * others * share * (1 - share) / 16;
    for (int row = 0; row < passing->rows; row++)
        passing->target[row] -= others * share / HINT_CHANCE * passing->product[row];
}

static void start_passing(Passing *passing, const float *estimate, float amplitude)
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
    if (hint.count > 0)
        remove_masks(passing, amplitude);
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

// Replaces the views by the chances that they give.
static void weigh_views(Passing *passing, float variance)
{
    const Problem *problem = passing->problem;
    float *views = passing->views, slope = (float)M_LOG2E / variance, odds = passing->odds;
    float hint_slope = (float)M_LOG2E / (variance + passing->hint_variance);
    for (int i = 0; i < problem->hint.count; i++) {
        float *view = &views[problem->hint.items[i]];
        *view = 0.5f + ((*view - 0.5f) * hint_slope + passing->hint_odds - odds) / slope;
    }
    for (int i = 0; i < passing->length; i++)
        views[i] = logistic(odds + (views[i] - 0.5f) * slope);
    for (int i = problem->model->geometry.length; i < passing->length; i++)
        views[i] = 0;
}

// Moves the chances towards the views, and the prior towards the right number of ones.
static void update_chances(Passing *passing, float variance)
{
    const Problem *problem = passing->problem;
    float *restrict views = passing->views, *restrict chances = passing->chances;
    float ones = dot(views, NULL, passing->length);
    float doubt = fmaxf(ones - dot(views, views, passing->length), 0);
    float wanted = CLAMP(ones, (float)problem->fewest_ones, (float)problem->most_ones);
    float step = CLAMP((wanted - ones) / (doubt + 0.5f), -4, 4);
    passing->odds += step;
    passing->hint_odds += step;
    passing->memory = DAMPING * doubt / (variance * (float)problem->model->geometry.sums) +
                      (1 - DAMPING) * passing->memory;
    for (int i = 0; i < passing->length; i++)
        chances[i] += DAMPING * (views[i] - chances[i]);
    mix(problem->model->matrix.by_column, passing->length, passing->rows, chances,
        fmaxf(dot(chances, NULL, passing->length), 128), passing->mixture, passing->product);
}

static List take_guess(const Passing *passing, uint32_t *positions)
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
    return (List){positions, ones};
}

typedef struct {
    uint32_t *positions;
    int ones;
    float correlation;
} Best;

// Returns the guess's correlation. One that is far from the hint is another vector of some cell.
static float consider(const Problem *problem, const float *estimate, List guess, Best *best)
{
    const Geometry *geometry = &problem->model->geometry;
    if (guess.count < problem->fewest_ones || guess.count > problem->most_ones)
        return 0;
    float correlation =
        signature_correlation(signature_of(geometry->parameters.seed, guess), estimate);
    if (correlation > best->correlation &&
        (problem->hint.count == 0 ||
         closeness(problem->hint, guess, geometry->length) > least_closeness(geometry))) {
        memcpy(best->positions, guess.items, guess.count * sizeof *guess.items);
        *best = (Best){best->positions, guess.count, correlation};
    }
    return correlation;
}

static void pass_rounds(Passing *passing, const float *estimate, Best *best)
{
    const Problem *problem = passing->problem;
    float amplitude = checks_amplitude(estimate);
    if (amplitude == 0)
        return;
    start_passing(passing, estimate, amplitude);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        float variance = update_views(passing);
        weigh_views(passing, variance);
        List guess = take_guess(passing, passing->mixture.offsets);
        if (consider(problem, estimate, guess, best) >= CERTAIN)
            return;
        update_chances(passing, variance);
    }
}

static int pass_messages(const Problem *problem, const Scratch *scratch, uint32_t *positions)
{
    const Geometry *geometry = &problem->model->geometry;
    int length = geometry->padded_length, rows = geometry->counters - FIRST_SUM;
    float *numbers = scratch->messages, *rest = numbers + 2 * length + 3 * rows;
    Passing passing = {
        .problem = problem,
        .length = length,
        .rows = rows,
        .chances = numbers,
        .views = numbers + length,
        .target = numbers + 2 * length,
        .product = numbers + 2 * length + rows,
        .residual = numbers + 2 * length + 2 * rows,
        .mixture = {(uint32_t *)rest, (int16_t *)(rest + length + rows), 0},
    };
    Best best = {.correlation = -1};
    best.positions = positions;
    for (int total = TOTALS - 1; total >= 0 && best.correlation < CERTAIN; total--)
        pass_rounds(&passing, problem->estimates + total * geometry->counters, &best);
    return best.ones;
}
