#include "forecast/forecaster/blend.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIALS = 6, LEAST_TRIAL_HORIZON = 8, LEAST_TRIAL_HISTORY = 8 };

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

void blend_score(Scores *scores, const Study *study, long origin, long horizon,
                 const double *network)
{
    long first = origin - study->skipped;
    if (study->repeat || first < LEAST_TRIAL_HISTORY || first >= study->seen.count)
        return;
    g_autofree double *forecasts = forecast_all(study, origin, horizon, network);
    for (long step = 0; step < MIN(horizon, study->seen.count - first); step++) {
        double truth = study->seen.at[first + step];
        for (int member = 0; member < MEMBER_COUNT && !isnan(truth); member++)
            scores->errors[member] += fabs(forecasts[member * horizon + step] - truth);
        scores->values += !isnan(truth);
    }
}

static void weigh(const Scores *scores, double *weights)
{
    static const double priors[MEMBER_COUNT] = {
        [MODEL_SMOOTHING] = 1, [MODEL_THETA] = 1,   [MODEL_TREND] = 1,     [MODEL_RIDGE] = 0.3,
        [MODEL_MEDIAN] = 0.3,  [MODEL_NAIVE] = 0.1, [MEMBER_NETWORK] = 0.3};
    double least = INFINITY, sharpness = 0.5 * sqrt((double)scores->values);
    for (int member = 0; member < MEMBER_COUNT; member++)
        least = fmin(least, scores->errors[member]);
    for (int member = 0; member < MEMBER_COUNT; member++) {
        double ratio = (least + 1e-300) / (scores->errors[member] + 1e-300);
        weights[member] = ratio > 0 ? priors[member] * pow(ratio, sharpness) : 0;
    }
}

static double blend_step(const double *weights, const double *forecasts, long stride)
{
    double sum = 0, total = 0;
    for (int member = 0; member < MEMBER_COUNT; member++)
        if (isfinite(forecasts[member * stride])) {
            sum += weights[member] * forecasts[member * stride];
            total += weights[member];
        }
    return total > 0 ? sum / total : forecasts[MODEL_NAIVE * stride];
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
    weigh(scores, weights);
    for (long step = 0; step < horizon; step++)
        forecast[step] = study->repeat
                             ? forecasts[MODEL_NAIVE * horizon + step]
                             : fmax(blend_step(weights, forecasts + step, horizon), least);
}
