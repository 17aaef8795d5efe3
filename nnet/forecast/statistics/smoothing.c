#include "forecast/statistics/smoothing.h"

#include <math.h>

enum { GAINS = 12, TRENDS = 8, SMOOTHERS = GAINS * TRENDS, MOST_VALUES = 2048 };

static const double level_gains[GAINS] = {0.001, 0.004, 0.012, 0.03, 0.06, 0.1,
                                          0.2,   0.3,   0.45,  0.6,  0.8,  1};

static const struct {
    double start;   // as a share of the overall slope
    double gain;    // as a share of the level's
    double damping; // a step
    double cost;    // in nats
} trends[TRENDS] = {{0, 0, 0, 0},       {1, 0, 1, 1.5},       {1, 0.01, 1, 2.5},
                    {1, 0.1, 1, 3},     {1, 0.03, 0.98, 2.5}, {1, 0.15, 0.98, 2.5},
                    {1, 0.1, 0.9, 2.5}, {1, 0.4, 0.9, 2.5}};

// All the smoothers, as arrays that the vector units can step together.
typedef struct {
    double level_gain[SMOOTHERS], slope_gain[SMOOTHERS], damping[SMOOTHERS];
    double level[SMOOTHERS], slope[SMOOTHERS], error[SMOOTHERS];
    double squares[SMOOTHERS], products[SMOOTHERS]; // of each error with itself, and with the last
} Grid;

// Until its own gain takes over, a level is the mean of the values so far.
static inline void step_grid(Grid *grid, int count, double value, double least_gain)
{
    for (int s = 0; s < count; s++) {
        double slope = grid->damping[s] * grid->slope[s], error = value - grid->level[s] - slope;
        grid->squares[s] += error * error;
        grid->products[s] += error * grid->error[s];
        grid->error[s] = error;
        grid->level[s] += slope + MAX(grid->level_gain[s], least_gain) * error;
        grid->slope[s] = slope + grid->slope_gain[s] * error;
    }
}

FOR_WIDE_VECTORS static void run_grid(Grid *grid, int count, Values values)
{
    double slope = line_through(values).slope;
    *grid = (Grid){0};
    for (int s = 0; s < count; s++) {
        grid->level_gain[s] = level_gains[s % GAINS];
        grid->slope_gain[s] = level_gains[s % GAINS] * trends[s / GAINS].gain;
        grid->damping[s] = trends[s / GAINS].damping;
        grid->level[s] = values.at[0];
        grid->slope[s] = slope * trends[s / GAINS].start;
    }
    for (long i = 1; i < values.count; i++)
        step_grid(grid, count, values.at[i], 1 / ((double)i + 1));
}

// The share of an error that shows again in the next, less what chance would give.
static double lingering(const Grid *grid, int s, long count)
{
    double share = grid->products[s] / (grid->squares[s] + 1e-300);
    return share * fmax(0, 1 - 3 / ((double)count * share * share + 1e-300));
}

// Runs the smoother on, with the errors that it expects.
static void add_path(const Grid *grid, int s, double lingers, double weight, long horizon,
                     double *forecast)
{
    double level = grid->level[s], slope = grid->slope[s], error = grid->error[s];
    for (long step = 0; step < horizon; step++) {
        error *= lingers;
        slope *= grid->damping[s];
        forecast[step] += weight * (level + slope + error);
        level += slope + grid->level_gain[s] * error;
        slope += grid->slope_gain[s] * error;
    }
}

static void average_grid(const Grid *grid, int count, long values, long horizon, double *forecast)
{
    double costs[SMOOTHERS], least = INFINITY, total = 0;
    for (int s = 0; s < count; s++) {
        double lingers = lingering(grid, s, values);
        double squares = grid->squares[s] * (1 - lingers * lingers) + 1e-300;
        costs[s] = (double)(values - 1) / 2 * log(squares) + trends[s / GAINS].cost;
        least = fmin(least, costs[s]);
    }
    for (int s = 0; s < count; s++)
        total += exp(least - costs[s]);
    for (long step = 0; step < horizon; step++)
        forecast[step] = 0;
    for (int s = 0; s < count; s++)
        if (costs[s] < least + 30)
            add_path(grid, s, lingering(grid, s, values), exp(least - costs[s]) / total, horizon,
                     forecast);
}

void smoothing_forecast(Values values, long horizon, double *forecast)
{
    Grid grid;
    values = values_last(values, MOST_VALUES);
    run_grid(&grid, SMOOTHERS, values);
    average_grid(&grid, SMOOTHERS, values.count, horizon, forecast);
}

void theta_forecast(Values values, long horizon, double *forecast)
{
    Grid grid;
    values = values_last(values, MOST_VALUES);
    g_autofree double *flatter = values_copy(values);
    double slope = line_through(values).slope / 2;
    for (long i = 0; i < values.count; i++)
        flatter[i] -= slope * (double)i;
    run_grid(&grid, GAINS, (Values){flatter, values.count});
    average_grid(&grid, GAINS, values.count, horizon, forecast);
    for (long step = 0; step < horizon; step++)
        forecast[step] += slope * (double)(values.count + step);
}
