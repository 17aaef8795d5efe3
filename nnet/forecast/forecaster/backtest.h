// Forecasts from origins in the past, beside baselines, and scores them against what came.
#pragma once

#include "forecast/forecaster/forecaster.h"

// A whole series in memory.
typedef struct {
    int channels;
    Clock clock;
    GArray **values; // for each channel, of doubles; NAN where missing
} Record;

bool record_read(Record *record, Reader *reader, const Series *series, GError **error);
void record_clear(Record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

static inline Values record_channel(const Record *record, int channel)
{
    return (Values){(const double *)(void *)record->values[channel]->data,
                    record->values[channel]->len};
}

typedef enum {
    ENTRANT_BLEND,
    ENTRANT_NETWORK,
    ENTRANT_RIDGE,
    ENTRANT_SEASONAL_NAIVE,
    ENTRANT_LONG_NAIVE,
    ENTRANT_COUNT
} Entrant;

// A field that is 0 gets its default.
typedef struct {
    long horizon;
    long learned;     // steps before each origin; by default all of them
    long first, last; // origins, as the steps before them; by default the second half of the series
    long origins;
    long season; // for seasonal-naive and the scale of errors; by default the main period
} Plan;

typedef struct {
    Plan plan;
    long long_season;  // the longest period that comes round before the first origin
    double *mase;      // [entrant][channel]; NAN where no origin has a scale and a truth
    double *forecasts; // [entrant][channel][horizon], from the last origin
} Backtest;

bool backtest_run(Backtest *backtest, const Record *record, Plan plan,
                  const bpar_rnn_design *design, GError **error);
void backtest_clear(Backtest *backtest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Backtest, backtest_clear)
