// Linear models of a value from the ones before it.
#pragma once

#include "forecast/statistics/basics.h"

enum { MOST_LAGS = 168 };

typedef struct {
    int lags;
    double weights[MOST_LAGS]; // for the oldest lag first
    double mean, intercept;    // the weights apply to values less the mean
    double variance;           // of its errors, if fitted by Burg's method
} Autoregression;

// Burg's method, which is always stable. Lags that the values do not bear out get no weight.
Autoregression autoregression_by_burg(Values values, int lags);
// Least squares on the standardised values, with `penalty` on each squared weight.
Autoregression autoregression_by_ridge(Values values, int lags, double penalty);

// Feeds each step's forecast back as a lag.
void autoregression_forecast(const Autoregression *model, Values values, long horizon,
                             double *forecast);
// The spectral density at so many cycles a step. White noise has its variance at all of them.
double autoregression_density(const Autoregression *model, double frequency);
