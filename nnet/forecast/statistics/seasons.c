#include "forecast/statistics/seasons.h"

#include "common/memory.h"
#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/fourier.h"

#include <math.h>

enum { NOISE_LAGS = 6, NEIGHBOURS = 3, LEAST_WAVE_BLOCK = 32, TURNING_BLOCK = 128 };

// ---- Profiles ----

typedef struct {
    double *at;      // [period], by a value's index modulo the period
    double errors;   // the squares of its errors, a cycle ahead
    double variance; // of an entry, for noise of variance 1
} Profile;

// The mean of the cycles so far, in which the newest weighs `least_gain` or more.
static Profile average_cycles(Values values, long period, double least_gain)
{
    Profile profile = {.at = g_new0(double, period)};
    g_autofree double *errors = ZEROED_NEW(double, period);
    for (long cycle = 0; cycle * period < values.count; cycle++) {
        const double *next = values.at + cycle * period;
        long count = MIN(period, values.count - cycle * period);
        double gain = MAX(1 / ((double)cycle + 1), least_gain), counts = cycle > 0;
        for (long i = 0; i < count; i++) {
            double error = next[i] - profile.at[i];
            errors[i] += counts * error * error;
            profile.at[i] += gain * error;
        }
        double variance = (1 - gain) * (1 - gain) * profile.variance + gain * gain;
        profile.variance += (variance - profile.variance) * (double)count / (double)period;
    }
    profile.errors = mean_of((Values){errors, period});
    return profile;
}

static void follow_change(Profile *profile, Values values, long period)
{
    static const double gains[] = {0.03, 0.08, 0.15, 0.3, 0.5};
    profile->errors *= 1 - 2 / (double)values.count;
    for (size_t i = 0; i < G_N_ELEMENTS(gains); i++) {
        if (gains[i] * (double)values.count <= (double)period)
            continue;
        Profile next = average_cycles(values, period, gains[i]);
        bool is_better = next.errors < profile->errors;
        g_free(is_better ? profile->at : next.at);
        if (is_better)
            *profile = next;
    }
}

static Autoregression model_noise(Values values, const Profile *mean, long period)
{
    Values recent = values_last(values, MAX(4 * period, 1024));
    g_autofree double *noise = values_copy(recent);
    for (long i = 0, phase = (values.count - recent.count) % period; i < recent.count; i++) {
        noise[i] -= mean->at[phase];
        phase = phase + 1 < period ? phase + 1 : 0;
    }
    Autoregression model = autoregression_by_burg((Values){noise, recent.count}, NOISE_LAGS);
    model.variance /= 1 - (double)period / (double)values.count;
    return model;
}

// For noise alone, each harmonic's strength is exponential with a mean of 1.
static bool stands_out(const double *strengths, long harmonics)
{
    double sum = 0, most = 0;
    for (long j = 1; j <= harmonics; j++) {
        sum += strengths[j];
        most = fmax(most, strengths[j]);
    }
    double count = (double)harmonics;
    return sum > count + 2 * sqrt(count) || most > log(count) + 3;
}

// Wiener's filter, with the signal judged from the harmonic itself or from its neighbours.
static double kept_share(const double *strengths, long harmonics, long j)
{
    long first = MAX(j - NEIGHBOURS, 1), last = MIN(j + NEIGHBOURS, harmonics);
    double around = 0;
    for (long k = first; k <= last; k++)
        around += fmin(strengths[k], 2 * strengths[j] + 3) / (double)(last - first + 1);
    return fmax(0, 1 - fmin(1 / around, 2 / strengths[j]));
}

static bool remove_noise(Profile *profile, long period, const Autoregression *noise)
{
    long harmonics = period / 2;
    g_autofree double complex *spectrum = ZEROED_NEW(double complex, period);
    g_autofree double *strengths = ZEROED_NEW(double, harmonics + 1);
    for (long i = 0; i < period; i++)
        spectrum[i] = profile->at[i];
    fourier_transform(spectrum, period);
    for (long j = 1; j <= harmonics; j++) {
        double density = autoregression_density(noise, (double)j / (double)period);
        strengths[j] =
            power_of(spectrum[j]) / (density * profile->variance * (double)period + 1e-300);
    }
    if (!stands_out(strengths, harmonics))
        return false;
    spectrum[0] = 0;
    for (long j = 1; j <= harmonics; j++) {
        spectrum[period - j] = spectrum[j] * kept_share(strengths, harmonics, j) / (double)period;
        spectrum[j] = conj(spectrum[period - j]);
    }
    fourier_transform(spectrum, period); // of the conjugate, which inverts it
    for (long i = 0; i < period; i++)
        profile->at[i] = creal(spectrum[i]);
    return true;
}

static bool fit_profile(Values level, long period, long length, double *part)
{
    Profile profile = average_cycles(level, period, 0);
    Autoregression noise = model_noise(level, &profile, period);
    follow_change(&profile, level, period);

    bool is_seen = remove_noise(&profile, period, &noise);
    for (long i = 0; i < length; i++)
        part[i] = i < period ? profile.at[i] : part[i - period];
    g_free(profile.at);
    return is_seen;
}

// ---- Waves ----

// The sum of each value times a point that turns so far a step. One block's points serve for all.
static double complex sum_turning(Values values, double frequency)
{
    double cosines[TURNING_BLOCK], sines[TURNING_BLOCK];
    double complex step = turned(frequency), leap = 1, point = 1, sum = 0;
    for (int i = 0; i < TURNING_BLOCK; i++, leap *= step) {
        cosines[i] = creal(leap);
        sines[i] = cimag(leap);
    }
    for (long first = 0; first < values.count; first += TURNING_BLOCK, point *= leap) {
        long count = MIN(TURNING_BLOCK, values.count - first);
        sum += point *
               (dot(values.at + first, cosines, count) + I * dot(values.at + first, sines, count));
    }
    return sum;
}

Wave wave_fit(Values values, double frequency)
{
    double complex sum = sum_turning(values, frequency), twice = turned(2 * frequency);
    double complex squares = power_of(1 - twice) < 1e-20
                                 ? (double)values.count
                                 : (1 - turned(2 * frequency * (double)values.count)) / (1 - twice);
    double count = (double)values.count, mixed = cimag(squares) / 2;
    double cosines = (count + creal(squares)) / 2, sines = count - cosines;
    double determinant = cosines * sines - mixed * mixed + 1e-9 * count * count;
    Wave wave = {.cosine = (sines * creal(sum) - mixed * cimag(sum)) / determinant,
                 .sine = (cosines * cimag(sum) - mixed * creal(sum)) / determinant};
    wave.energy = wave.cosine * creal(sum) + wave.sine * cimag(sum);
    return wave;
}

static bool fit_wave(Values level, double period, long length, double *part)
{
    Wave wave = wave_fit(level, 1 / period);
    double complex step = turned(1 / period), point = 1;
    for (long i = 0; i < length; i++, point *= step)
        part[i] = wave.cosine * creal(point) + wave.sine * cimag(point);
    return true;
}

// ---- Either ----

bool season_extract(double period, double *rest, long count, long horizon, double *seasonal)
{
    long whole = lround(period);
    if (count < 2 * whole)
        return false;
    bool is_wave = period != (double)whole;
    long block = is_wave ? lround(period * ceil(LEAST_WAVE_BLOCK / period)) : whole;
    g_autofree double *level = values_copy((Values){rest, count});
    g_autofree double *part = ZEROED_NEW(double, count + horizon);
    subtract_block_trend(level, count, MIN(block, count / 2));
    if (!(is_wave ? fit_wave((Values){level, count}, period, count + horizon, part)
                  : fit_profile((Values){level, count}, whole, count + horizon, part)))
        return false;
    for (long i = 0; i < count; i++)
        rest[i] -= part[i];
    for (long i = 0; i < count + horizon; i++)
        seasonal[i] += part[i];
    return true;
}

void seasons_extract(const Cycles *cycles, double *rest, long count, long horizon, double *seasonal)
{
    for (int i = 0; i < cycles->count; i++)
        season_extract(cycles->periods[i], rest, count, horizon, seasonal);
}
