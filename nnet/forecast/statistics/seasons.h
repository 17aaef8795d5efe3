// The part of a series that comes round again.
#pragma once

#include "forecast/statistics/basics.h"

// A whole period has a profile of any shape. Any other is a sine wave.
enum { MOST_CYCLES = 8 };

typedef struct {
    int count;
    double periods[MOST_CYCLES];
} Cycles;

// Moves one cycle from `rest`, which has `count` values, into `seasonal`, which has `horizon`
// more. False, and nothing moves, if it has not come round twice or does not stand out from noise.
bool season_extract(double period, double *rest, long count, long horizon, double *seasonal);
// The same for each cycle in turn.
void seasons_extract(const Cycles *cycles, double *rest, long count, long horizon,
                     double *seasonal);

typedef struct {
    double cosine, sine;
    double energy; // the sum of squares that it explains
} Wave;

// By least squares, at so many cycles a step.
Wave wave_fit(Values values, double frequency);
