// Takes a series row by row, in constant memory, and forecasts from wherever it has come to.
//
// A forecast depends on the rows alone, and not on which forecasts were asked for before it.
#pragma once

#include "forecast/learner/learner.h"
#include "forecast/series/reader.h"

enum { MOST_HORIZON = 100000 };

typedef enum { METHOD_BLEND, METHOD_NETWORK } Method;

// The network's geometry and constants as forecasts use them, with no inputs.
bpar_rnn_design forecaster_default_design(void);

typedef struct Forecaster Forecaster;

// It runs its networks on the crew.
Forecaster *forecaster_new(const bpar_rnn_design *design, int channels, const Clock *clock);
void forecaster_free(Forecaster *forecaster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecaster, forecaster_free)

bool forecaster_add(Forecaster *forecaster, const Row *row, GError **error);

// Whether there are rows enough for that horizon.
bool forecaster_check_history(const Forecaster *forecaster, long horizon, GError **error);
// Stores [channel][horizon] values, which are NAN for a channel that has no recent ones.
bool forecaster_predict(Forecaster *forecaster, Method method, long horizon, double *forecast,
                        GError **error);

// When reading, the forecaster is a new one.
bool forecaster_archive(Forecaster *forecaster, Archive *archive, GError **error);
