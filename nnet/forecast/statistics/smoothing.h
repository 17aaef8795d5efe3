// Exponential smoothing of a series that has no seasons.
#pragma once

#include "forecast/statistics/basics.h"

// Runs a grid of smoothers with no trend, a steady one or a damped one, each with an error that
// lingers, and averages their forecasts by how well each fits.
void smoothing_forecast(Values values, long horizon, double *forecast);
// Assimakopoulos and Nikolopoulos's theta method: the smoothed level, and half the overall slope.
void theta_forecast(Values values, long horizon, double *forecast);
