// What one channel's history shows, and that history made ready for the linear models.
#pragma once

#include "forecast/statistics/seasons.h"

// Maps values to a scale on which seasons and noise are about as large at every level.
typedef struct {
    double power; // 1, 0.5, or 0 for the logarithm
    double shift, mean, spread;
} Scale;

double scale_apply(const Scale *scale, double value);
double scale_undo(const Scale *scale, double value);

typedef struct {
    Values seen;  // from the first value to the last that is not missing; empty if all are
    long skipped; // the missing values before those
    double *filled, *scaled; // `seen`, mended, and with its gaps filled in
    Scale scale;
    Cycles cycles;
    long repeat;    // as from repeats_find
    long period;    // the longest whole one, or else 1
    bool has_drift; // its level moves by more than its seasons and noise do
} Study;

// Borrows the values, of which missing ones are NAN. The expected periods end with a 0.
void study_init(Study *study, Values values, const long *expected);
// Chooses the scale, which is at first a linear one.
void study_choose_scale(Study *study);
void study_clear(Study *study);
