#include "forecast/forecaster/blend.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_TRIALS = 6, LEAST_TRIAL_HORIZON = 8, LEAST_TRIAL_HISTORY = 8 };

static const double fading = 0.87;

// Trials keep to the last two fifths of the history.
Trials trials_for(long steps, long horizon)
{
    long span = MIN(steps * 2 / 5, steps - LEAST_TRIAL_HISTORY);
    if (span < 2)
        return (Trials){0};
    Trials trials = {.horizon = MIN(MAX(horizon, LEAST_TRIAL_HORIZON), span * 2 / 3)};
    long spare = span - trials.horizon;
    trials.count = (int)MIN(MOST_TRIALS, 1 + spare / MAX(trials.horizon / 4, 1));
    trials.stride = MIN(spare / MAX(trials.count - 1, 1), trials.horizon + trials.horizon / 8 + 1);
    trials.first = steps - trials.horizon - (trials.count - 1) * trials.stride;
    return trials;
}

static double *forecast_all(const Study *study, long origin, long horizon, const double *network)
{
    double *forecasts = g_new(double, MEMBER_COUNT *horizon);
    models_forecast(study, origin, horizon, forecasts);
    memcpy(forecasts + MEMBER_NETWORK * horizon, network, sizeof(double) * horizon);
    return forecasts;
}

// A trial that comes too early to show the main cycle would wrong the models that use it.
static bool is_fair(const Study *study, long first)
{
    return !study->repeat && first >= LEAST_TRIAL_HISTORY && first < study->seen.count &&
           (double)first >= 2 * study->cycles.periods[0];
}

// Roots keep one bad trial from deciding all, and later trials count for more.
void blend_score(Scores *scores, const Study *study, long origin, long horizon,
                 const double *network)
{
    long first = origin - study->skipped, values = 0;
    if (!is_fair(study, first))
        return;
    g_autofree double *forecasts = forecast_all(study, origin, horizon, network);
    double errors[MEMBER_COUNT] = {0};
    for (long step = 0; step < MIN(horizon, study->seen.count - first); step++) {
        if (isnan(study->seen.at[first + step]))
            continue;
        for (int member = 0; member < MEMBER_COUNT; member++)
            errors[member] +=
                fabs(forecasts[member * horizon + step] - study->filled[first + step]);
        values++;
    }
    if (values == 0)
        return;
    for (int member = 0; member < MEMBER_COUNT; member++)
        scores->roots[member] =
            fading * scores->roots[member] + sqrt(errors[member] / (double)values);
    scores->trials = fading * scores->trials + 1;
    scores->values += values;
    scores->horizons =
        fmax(scores->horizons, (double)(study->seen.count - first) / (double)horizon);
}

// The more there is to go on, the more the best members get. Returns the best one's mean error.
static double weigh(const Scores *scores, double *weights)
{
    static const double priors[MEMBER_COUNT] = {
        [MODEL_SMOOTHING] = 1, [MODEL_THETA] = 0.7,  [MODEL_TREND] = 0.7,   [MODEL_RIDGE] = 0.3,
        [MODEL_MEDIAN] = 0.5,  [MODEL_NAIVE] = 0.15, [MEMBER_NETWORK] = 0.5};
    static const bool needs_no_trial[MEMBER_COUNT] = {
        [MODEL_SMOOTHING] = true, [MODEL_THETA] = true, [MODEL_TREND] = true};
    double least = INFINITY,
           sharpness = 0.7 * cbrt((double)scores->values) * sqrt(scores->horizons);
    for (int member = 0; member < MEMBER_COUNT; member++)
        least = fmin(least, scores->roots[member]);
    for (int member = 0; member < MEMBER_COUNT; member++) {
        double ratio = (least + 1e-300) / (scores->roots[member] + 1e-300);
        double trust =
            scores->values == 0 ? needs_no_trial[member] : pow(ratio, fmax(sharpness, 3));
        weights[member] = ratio > 0 ? priors[member] * trust : 0;
    }
    return scores->values > 0 ? pow(least / scores->trials, 2) : INFINITY;
}

// The member with the least weighted distance from the others.
static double weighted_median(const double *weights, const double *values)
{
    double median = values[MODEL_NAIVE], least = INFINITY;
    for (int member = 0; member < MEMBER_COUNT; member++) {
        double distance = 0;
        for (int other = 0; other < MEMBER_COUNT; other++)
            distance += weights[other] * fabs(values[other] - values[member]);
        median = distance < least ? values[member] : median;
        least = fmin(least, distance);
    }
    return median;
}

// A member that runs away is held within `reach` of the median.
static double blend_step(const double *weights, double reach, const double *forecasts, long stride)
{
    double values[MEMBER_COUNT], sum = 0, total = 0;
    for (int member = 0; member < MEMBER_COUNT; member++)
        values[member] = fabs(forecasts[member * stride]) <= FLT_MAX
                             ? forecasts[member * stride]
                             : forecasts[MODEL_NAIVE * stride];
    double median = weighted_median(weights, values);
    for (int member = 0; member < MEMBER_COUNT; member++) {
        sum += weights[member] * CLAMP(values[member] - median, -reach, reach);
        total += weights[member];
    }
    return median + sum / total;
}

// A series that has never been negative stays so, unless it is still falling towards zero.
static bool stays_positive(Values seen)
{
    long lowest = 0;
    for (long i = 0; i < seen.count; i++)
        lowest = seen.at[i] < seen.at[lowest] ? i : lowest;
    return seen.at[lowest] == 0 || (seen.at[lowest] > 0 && lowest < seen.count * 4 / 5);
}

void blend_forecast(const Scores *scores, const Study *study, long origin, long horizon,
                    double *forecast)
{
    g_autofree double *forecasts = forecast_all(study, origin, horizon, forecast);
    double weights[MEMBER_COUNT], least = stays_positive(study->seen) ? 0 : -INFINITY;
    double reach = 2 * weigh(scores, weights);
    for (long step = 0; step < horizon; step++)
        forecast[step] = study->repeat
                             ? forecasts[MODEL_NAIVE * horizon + step]
                             : fmax(blend_step(weights, reach, forecasts + step, horizon), least);
}
