#include "forecast/statistics/autoregression.h"

#include "common/memory.h"
#include "forecast/statistics/fourier.h"

#include <math.h>
#include <string.h>

// LAPACK's Cholesky solver, from OpenBLAS. Fortran passes the length of a string last.
// NOLINTNEXTLINE(readability-identifier-naming)
void dposv_(const char *triangle, const int *size, const int *columns, double *matrix,
            const int *matrix_stride, double *right, const int *right_stride, int *status,
            size_t triangle_length);

static double *centred(Values values, double mean)
{
    double *result = g_new0(double, values.count);
    for (long i = 0; i < values.count; i++)
        result[i] = values.at[i] - mean;
    return result;
}

// ---- Burg's method ----

// A true reflection of 0 is estimated with a variance of 1 / count. Late lags need more evidence.
static double shrunk(double reflection, long count, int lag)
{
    double evidence =
        (double)count * reflection * reflection / fmax(1 - reflection * reflection, 1e-12);
    double doubt = lag == 1 ? 1 : 1 + 1.5 * log(lag);
    return evidence > doubt ? reflection * (1 - pow(doubt / evidence, 2)) : 0;
}

static void reflect(double *restrict forward, double *restrict backward, long count, double by)
{
    for (long i = 0; i < count; i++) {
        double ahead = forward[i];
        forward[i] -= by * backward[i];
        backward[i] -= by * ahead;
    }
}

// Levinson's step. Here the weights are for the newest lag first.
static void add_lag(double *weights, int lag, double reflection)
{
    double before[MOST_LAGS];
    memcpy(before, weights, sizeof(double) * lag);
    for (int i = 0; i < lag - 1; i++)
        weights[i] -= reflection * before[lag - 2 - i];
    weights[lag - 1] = reflection;
}

Autoregression autoregression_by_burg(Values values, int lags)
{
    Autoregression model = {.mean = mean_of(values)};
    g_autofree double *forward = centred(values, model.mean);
    g_autofree double *backward = centred(values, model.mean);
    double newest_first[MOST_LAGS] = {0};
    double energy = 2 * dot(forward, forward, values.count), least = energy * 1e-13;
    model.variance = energy / 2 / (double)values.count;
    for (int lag = 1; lag <= lags && lag < values.count; lag++) {
        long count = values.count - lag;
        energy -= forward[lag - 1] * forward[lag - 1] + backward[count] * backward[count];
        if (energy <= least)
            break;
        double raw = fmax(fmin(2 * dot(forward + lag, backward, count) / energy, 1), -1);
        double reflection = shrunk(raw, count, lag);
        if (reflection == 0)
            continue;
        reflect(forward + lag, backward, count, reflection);
        add_lag(newest_first, lag, reflection);
        energy *= 1 - 2 * reflection * raw + reflection * reflection;
        model.variance = fmax(energy, 0) / 2 / (double)count;
        model.lags = lag;
    }
    for (int i = 0; i < model.lags; i++)
        model.weights[i] = newest_first[model.lags - 1 - i];
    return model;
}

// ---- Ridge regression ----

// Entry (i, j) sums values[i + t] * values[j + t] over the rows t, and so follows from the entry
// above and to the left. Only those with j >= i are set.
static double *lag_products(const double *values, long rows, int size)
{
    double *products = g_new0(double, (size_t)size *size);
    for (int j = 0; j < size; j++)
        products[j] = dot(values, values + j, rows);
    for (int i = 1; i < size; i++)
        for (int j = i; j < size; j++)
            products[i * size + j] = products[(i - 1) * size + j - 1] -
                                     values[i - 1] * values[j - 1] +
                                     values[i - 1 + rows] * values[j - 1 + rows];
    return products;
}

Autoregression autoregression_by_ridge(Values values, int lags, double penalty)
{
    Autoregression model = {.lags = lags, .mean = mean_of(values)};
    g_autofree double *deviations = centred(values, model.mean);
    long rows = values.count - lags;
    int size = lags + 1, status; // the value to be forecast comes last
    g_autofree double *products = lag_products(deviations, rows, size);
    double means[MOST_LAGS + 1] = {mean_of((Values){deviations, rows})};
    for (int i = 1; i < size; i++)
        means[i] = means[i - 1] + (deviations[i - 1 + rows] - deviations[i - 1]) / (double)rows;
    penalty *= dot(deviations, deviations, values.count) / (double)values.count;
    for (int i = 0; i < lags; i++) {
        for (int j = i; j < size; j++)
            products[i * size + j] -= (double)rows * means[i] * means[j];
        products[i * size + i] += penalty;
        model.weights[i] = products[i * size + lags];
    }
    dposv_("L", &lags, &(int){1}, products, &size, model.weights, &size, &status, 1);
    model.lags = status == 0 ? lags : 0;
    model.intercept = means[lags] - dot(model.weights, means, model.lags);
    return model;
}

// ---- Using a model ----

void autoregression_forecast(const Autoregression *model, Values values, long horizon,
                             double *forecast)
{
    g_autofree double *path = ZEROED_NEW(double, model->lags + horizon);
    for (int i = 0; i < model->lags; i++)
        path[i] = values.at[values.count - model->lags + i] - model->mean;
    for (long step = 0; step < horizon; step++) {
        path[model->lags + step] = model->intercept + dot(model->weights, path + step, model->lags);
        forecast[step] = model->mean + path[model->lags + step];
    }
}

double autoregression_density(const Autoregression *model, double frequency)
{
    double complex turn = turned(frequency), response = 0;
    for (int i = 0; i < model->lags; i++)
        response = (response + model->weights[i]) * turn;
    return model->variance / fmax(power_of(1 - response), 1e-12);
}
