#include "command/command.h"

#include "gpu/command.h"

static const CommandEntry commands[] = {
    {"map", "place a network's neurons on parts, and report how good that is", map_command},
    {"infer", "run a network on rows of inputs, alone or under mpirun", infer_command},
    {"forecast", "learn time series from a file or a stream, and forecast them", forecast_command},
    {"backtest", "score such forecasts on a series' past, beside baselines", backtest_command},
    DEVICES_ENTRY,
    {0},
};

int main(G_GNUC_UNUSED int count, char **words)
{
    return program_run("bpar-nnet", commands, words);
}
