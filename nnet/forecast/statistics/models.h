// The classical forecasts of one channel, which the network's is blended with and compared to.
#pragma once

#include "forecast/statistics/study.h"

typedef enum {
    MODEL_SMOOTHING, // these three add the seasons to a forecast of the rest
    MODEL_THETA,
    MODEL_TREND,
    MODEL_RIDGE,
    MODEL_MEDIAN, // of the last few cycles
    MODEL_NAIVE,  // the last cycle
    MODEL_COUNT,
} Model;

// Stores [MODEL_COUNT][horizon] values for the steps from `origin` on, which counts from the start
// of the values that were studied. Only earlier values are fitted. NAN if there are none.
void models_forecast(const Study *study, long origin, long horizon, double *forecasts);

// Each phase's latest value that is not missing.
void naive_forecast(Values values, long period, long horizon, double *forecast);
// On up to MOST_LAGS lags. No value is missing.
void ridge_forecast(Values values, double penalty, long horizon, double *forecast);
