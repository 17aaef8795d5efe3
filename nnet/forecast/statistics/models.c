#include "forecast/statistics/models.h"

#include "common/memory.h"
#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/smoothing.h"

#include <math.h>

enum { TREND_LAGS = 32, MEDIAN_CYCLES = 7, MEDIAN_VALUES = 64 };

void naive_forecast(Values values, long period, long horizon, double *forecast)
{
    period = period <= values.count ? period : 1;
    for (long step = 0; step < horizon; step++) {
        long source = values.count - period + step % period;
        while (step < period && source >= 0 && isnan(values.at[source]))
            source -= period;
        forecast[step] = step >= period ? forecast[step - period]
                                        : values.at[source >= 0 ? source : values.count - 1];
    }
}

void ridge_forecast(Values values, double penalty, long horizon, double *forecast)
{
    int lags = (int)MIN(MOST_LAGS, values.count / 3);
    Autoregression model = {.mean = mean_of(values)};
    if (lags > 0)
        model = autoregression_by_ridge(values, lags, penalty);
    autoregression_forecast(&model, values, horizon, forecast);
}

static void median_forecast(Values values, long period, long horizon, double *forecast)
{
    period = period <= values.count ? period : 1;
    long cycles = MIN(MAX(MEDIAN_CYCLES, MEDIAN_VALUES / period), values.count / period);
    double same_phase[MEDIAN_VALUES];
    for (long step = 0; step < horizon; step++) {
        for (long k = 0; k < cycles && step < period; k++)
            same_phase[k] = values.at[values.count - (k + 1) * period + step];
        forecast[step] = step < period ? median_of(same_phase, cycles) : forecast[step - period];
    }
}

// Deviations from a straight line that die away. A slope that they could explain counts for little.
static void trend_forecast(Values values, long horizon, double *forecast)
{
    double count = (double)values.count, slope = line_through(values).slope;
    int lags = (int)MIN(TREND_LAGS, values.count / 5);
    g_autofree double *level = values_copy(values);
    Values rest = {level, values.count};
    for (long i = 0; i < values.count; i++)
        level[i] -= slope * (double)i;
    Autoregression model = autoregression_by_burg(rest, lags);
    double doubt = 12 * autoregression_density(&model, 0.25 / count) / (count * count * count);
    double dropped = slope * fmin(1, 2 * doubt / (slope * slope + 1e-300));
    for (long i = 0; i < values.count; i++)
        level[i] += dropped * (double)i;
    model = autoregression_by_burg(rest, lags);
    autoregression_forecast(&model, rest, horizon, forecast);
    for (long step = 0; step < horizon; step++)
        forecast[step] += (slope - dropped) * (count + (double)step);
}

static void forecast_with_seasons(const Study *study, long count, long horizon, double *forecasts)
{
    g_autofree double *rest = values_copy((Values){study->scaled, count});
    g_autofree double *seasonal = ZEROED_NEW(double, count + horizon);
    seasons_extract(&study->cycles, rest, count, horizon, seasonal);
    smoothing_forecast((Values){rest, count}, horizon, forecasts + MODEL_SMOOTHING * horizon);
    theta_forecast((Values){rest, count}, horizon, forecasts + MODEL_THETA * horizon);
    trend_forecast((Values){rest, count}, horizon, forecasts + MODEL_TREND * horizon);
    for (int model = MODEL_SMOOTHING; model <= MODEL_TREND; model++)
        for (long step = 0; step < horizon; step++)
            forecasts[model * horizon + step] += seasonal[count + step];
}

static void forecast_from(const Study *study, long count, long horizon, double *forecasts)
{
    forecast_with_seasons(study, count, horizon, forecasts);
    ridge_forecast((Values){study->scaled, count}, 1, horizon, forecasts + MODEL_RIDGE * horizon);
    for (long i = 0; i < (MODEL_RIDGE + 1) * horizon; i++)
        forecasts[i] = scale_undo(&study->scale, forecasts[i]);
    median_forecast((Values){study->filled, count}, study->period, horizon,
                    forecasts + MODEL_MEDIAN * horizon);
    naive_forecast((Values){study->repeat ? study->seen.at : study->filled, count}, study->period,
                   horizon, forecasts + MODEL_NAIVE * horizon);
}

// What was filled into a gap depends on the value after it, so a fit stops before a gap.
void models_forecast(const Study *study, long origin, long horizon, double *forecasts)
{
    long count = MIN(origin - study->skipped, study->seen.count);
    while (count > 0 && isnan(study->seen.at[count - 1]))
        count--;
    long lead = count > 0 ? origin - study->skipped - count : 0, length = lead + horizon;
    g_autofree double *longer = ZEROED_NEW(double, MODEL_COUNT *length);
    if (count > 0)
        forecast_from(study, count, length, longer);
    for (int model = 0; model < MODEL_COUNT; model++)
        for (long step = 0; step < horizon; step++)
            forecasts[model * horizon + step] =
                count > 0 ? longer[model * length + lead + step] : NAN;
}
