#include "forecast/statistics/study.h"

#include "common/memory.h"
#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/mending.h"
#include "forecast/statistics/periods.h"
#include "forecast/statistics/repeats.h"

#include <math.h>

enum { SCALE_LAGS = 4 };

// ---- Scales ----

static double bend(const Scale *scale, double value)
{
    value += scale->shift;
    return scale->power == 1 ? value : scale->power == 0 ? log(value) : 2 * sqrt(value);
}

double scale_apply(const Scale *scale, double value)
{
    return (bend(scale, value) - scale->mean) / scale->spread;
}

double scale_undo(const Scale *scale, double value)
{
    value = scale->mean + scale->spread * value;
    double half = fmax(value, 0) / 2;
    return (scale->power == 1   ? value
            : scale->power == 0 ? exp(value)
                                : half * half) -
           scale->shift;
}

static void rescale(Study *study, double power, double shift)
{
    Values scaled = {study->scaled, study->seen.count};
    Scale *scale = &study->scale;
    *scale = (Scale){.power = power, .shift = shift};
    for (long i = 0; i < scaled.count; i++)
        study->scaled[i] = bend(scale, study->filled[i]);
    scale->mean = mean_of(scaled);
    scale->spread = sqrt(variance_of(scaled)) + 1e-150;
    for (long i = 0; i < scaled.count; i++)
        study->scaled[i] = (study->scaled[i] - scale->mean) / scale->spread;
}

// In nats a value, but for the change of variable.
static double misfit(const Study *study)
{
    long count = study->seen.count;
    g_autofree double *rest = values_copy((Values){study->scaled, count});
    g_autofree double *seasonal = ZEROED_NEW(double, count);
    seasons_extract(&study->cycles, rest, count, 0, seasonal);
    Line line = line_through((Values){rest, count});
    for (long i = 0; i < count; i++)
        rest[i] -= line.slope * (double)i;
    double variance = autoregression_by_burg((Values){rest, count}, SCALE_LAGS).variance;
    return log(variance + 1e-20) / 2 + log(study->scale.spread);
}

// Box and Cox's likelihood. A bent scale has to be clearly better.
void study_choose_scale(Study *study)
{
    long count = study->seen.count;
    double least = INFINITY, logarithms = 0;
    for (long i = 0; i < count; i++)
        least = MIN(least, study->filled[i]);
    if (count == 0 || study->repeat || least < 0)
        return;
    double mean = study->scale.mean, shift = fmax(0, mean / 20 - least);
    for (long i = 0; i < count; i++)
        logarithms += log(study->filled[i] + shift) / (double)count;
    double best_power = 1, best = misfit(study) - 0.01 - 2 / (double)count;
    for (int halves = 1; halves >= 0; halves--) {
        rescale(study, halves / 2.0, shift);
        double next = misfit(study) + (1 - study->scale.power) * logarithms;
        if (!(next < best + 2 / (double)count))
            break;
        best_power = next < best ? study->scale.power : best_power;
        best = fmin(best, next);
    }
    rescale(study, best_power, best_power == 1 ? 0 : shift);
}

// ---- Gaps ----

// Across each gap, what is not seasonal goes in a straight line. Returns whether there are gaps.
static bool fill_gaps(Study *study, const double *seasonal)
{
    const double *seen = study->seen.at;
    double *filled = study->filled;
    double least = INFINITY;
    for (long i = 0; i < study->seen.count; i++)
        least = filled[i] < least ? filled[i] : least;
    bool has_gaps = false;
    for (long before = 0, after = 1; after < study->seen.count; after++) {
        if (isnan(seen[after]))
            continue;
        double start = filled[before] - seasonal[before];
        double rise = filled[after] - seasonal[after] - start;
        for (long i = before + 1; i < after; i++, has_gaps = true)
            filled[i] =
                fmax(seasonal[i] + start + rise * (double)(i - before) / (double)(after - before),
                     least);
        before = after;
    }
    return has_gaps;
}

static void fill_by_seasons(Study *study)
{
    long count = study->seen.count;
    g_autofree double *rest = values_copy((Values){study->filled, count});
    g_autofree double *seasonal = ZEROED_NEW(double, count);
    seasons_extract(&study->cycles, rest, count, 0, seasonal);
    fill_gaps(study, seasonal);
}

// ---- The study ----

static long longest_whole_period(const Cycles *cycles)
{
    double longest = 1;
    for (int i = 0; i < cycles->count; i++)
        if (cycles->periods[i] == round(cycles->periods[i]))
            longest = fmax(longest, cycles->periods[i]);
    return (long)longest;
}

static bool has_drift(const Study *study)
{
    long count = study->seen.count, block = study->period * (1 + 24 / study->period);
    g_autofree double *level = values_copy((Values){study->scaled, count});
    subtract_block_trend(level, count, MIN(block, count / 2));
    return variance_of((Values){level, count}) < 0.5;
}

// Returns whether they changed the filled values, which may then show other cycles.
static bool find_cycles(Study *study, const long *expected)
{
    long count = study->seen.count;
    g_autofree double *seasonal = ZEROED_NEW(double, count);
    study->cycles = periods_find((Values){study->filled, count}, expected, seasonal);
    study->period = longest_whole_period(&study->cycles);
    bool has_gaps = fill_gaps(study, seasonal);
    if (has_gaps)
        fill_by_seasons(study);
    return mend(study->filled, seasonal, count, study->period) || has_gaps;
}

void study_init(Study *study, Values values, const long *expected)
{
    *study = (Study){.period = 1};
    while (study->skipped < values.count && isnan(values.at[study->skipped]))
        study->skipped++;
    while (values.count > study->skipped && isnan(values.at[values.count - 1]))
        values.count--;
    study->seen = (Values){values.at + study->skipped, values.count - study->skipped};
    long count = study->seen.count;
    if (count == 0)
        return;
    study->filled = values_copy(study->seen);
    study->scaled = g_new0(double, count);
    g_autofree double *no_seasons = ZEROED_NEW(double, count);
    fill_gaps(study, no_seasons);
    study->repeat = repeats_find(study->seen);
    if (study->repeat)
        study->period = study->repeat;
    else if (find_cycles(study, expected))
        find_cycles(study, expected);
    rescale(study, 1, 0);
    study->has_drift = count > 1 && !study->repeat && has_drift(study);
}

void study_clear(Study *study)
{
    g_free(study->filled);
    g_free(study->scaled);
}
