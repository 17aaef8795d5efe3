// What the commands forecast and backtest share.
#pragma once

#include "command/command.h"
#include "forecast/forecaster/forecaster.h"

typedef struct {
    char **operands;
    const char *path;
    int horizon;
    ReaderOptions reader;
    bpar_rnn_design design;
    char *time_column, *dates, *device;
} Forecasting;

// Parses the command's own options beside the shared ones. As command_parse otherwise.
bool forecasting_parse(char **words, const char *summary, const GOptionEntry *options,
                       Forecasting *forecasting, GError **error);
void forecasting_clear(Forecasting *forecasting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecasting, forecasting_clear)

// Collective. Rank 0 does the job, and the others run their share of its networks.
bool forecasting_run(bool (*job)(void *request, GError **error), void *request, GError **error);
