// Weighs the network and the classical models by how they fare on a channel's recent past.
#pragma once

#include "forecast/statistics/models.h"

enum { MEMBER_NETWORK = MODEL_COUNT, MEMBER_COUNT };

// Forecasts from earlier origins, whose truth is known. Trial k starts at first + k * stride.
typedef struct {
    int count;
    long first, stride, horizon;
} Trials;

Trials trials_for(long steps, long horizon);

typedef struct {
    double roots[MEMBER_COUNT], trials; // fading sums of the root of each mean error, and of 1
    long values;                        // that were compared
    double horizons;                    // that the trials span
} Scores;

// Origins count from the start of what was studied, and `network` is the network's forecast there.
void blend_score(Scores *scores, const Study *study, long origin, long horizon,
                 const double *network);
// Replaces the network's forecast with the blend.
void blend_forecast(const Scores *scores, const Study *study, long origin, long horizon,
                    double *forecast);
