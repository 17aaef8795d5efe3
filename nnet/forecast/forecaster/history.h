// The newest steps of every channel, in constant memory.
#pragma once

#include "forecast/learner/learner.h"

typedef struct {
    int channels;
    long capacity;   // the steps that are kept
    long first, end; // those in `values`, which are up to half as many again
    long room;       // for each channel
    double *values;
} History;

void history_init(History *history, int channels, long capacity);
void history_clear(History *history);

// NULL for a step with no values.
void history_add(History *history, const double *row);
// Forgets all, and goes on so many steps later.
void history_restart(History *history, long steps);

// The kept steps, from a channel on.
Stretch history_stretch(const History *history, int channel);
void history_archive(History *history, Archive *archive);
