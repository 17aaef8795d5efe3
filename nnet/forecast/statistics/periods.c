// The search takes out one cycle at a time, and looks again at what is left. It judges each by the
// whitened spectrum, so that neither a trend nor a wandering level passes for a cycle.
#include "forecast/statistics/periods.h"

#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/fourier.h"

#include <math.h>

enum { LEAST_VALUES = 12, LEAST_BAND = 24, LEAST_CHANGES = 12, LEAST_CONSTANT_RUN = 100 };

static const double least_wave_cycles = 2.5;

// ---- The whitened spectrum ----

typedef struct {
    long count, size; // of the values, and of the padded transform
    double *values;   // less their trend, and what each one's predecessor explains
    double *powers;   // [size / 2 + 1], with a mean of 1 for noise
} Spectrum;

static void spectrum_clear(Spectrum *spectrum)
{
    g_free(spectrum->values);
    g_free(spectrum->powers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spectrum, spectrum_clear)

static double *whitened(Values values)
{
    double *white = values_copy(values);
    Line line = line_through(values);
    for (long i = 0; i < values.count; i++)
        white[i] -= line.start + line.slope * (double)i;
    double carried =
        dot(white, white + 1, values.count - 1) / (dot(white, white, values.count) + 1e-300);
    for (long i = values.count - 1; i > 0; i--)
        white[i] -= carried * white[i - 1];
    white[0] *= sqrt(1 - carried * carried);
    double mean = mean_of((Values){white, values.count});
    for (long i = 0; i < values.count; i++)
        white[i] -= mean;
    return white;
}

// Bands widen with frequency. The median of exponential noise is ln 2 times its mean.
static void divide_by_floor(Spectrum *spectrum)
{
    long bins = spectrum->size / 2 + 1, least = LEAST_BAND * spectrum->size / spectrum->count;
    g_autofree double *band = g_new(double, bins);
    double lowest = 1e-9 * mean_of((Values){spectrum->powers, bins}) + 1e-300;
    for (long first = 0, width; first < bins; first += width) {
        width = MAX(least, first / 2);
        width = first + 2 * width > bins ? bins - first : width;
        for (long k = 0; k < width; k++)
            band[k] = spectrum->powers[first + k];
        double floor = fmax(median_of(band, width) / G_LN2, lowest);
        for (long k = first; k < first + width; k++)
            spectrum->powers[k] /= floor;
    }
}

static Spectrum spectrum_of(Values values)
{
    Spectrum spectrum = {values.count, 1L << g_bit_storage(2 * values.count - 1), whitened(values),
                         NULL};
    g_autofree double complex *padded = g_new0(double complex, spectrum.size);
    for (long i = 0; i < values.count; i++)
        padded[i] = spectrum.values[i];
    fourier_transform(padded, spectrum.size);
    spectrum.powers = g_new0(double, spectrum.size / 2 + 1);
    for (long k = 0; k <= spectrum.size / 2; k++)
        spectrum.powers[k] = power_of(padded[k]);
    divide_by_floor(&spectrum);
    return spectrum;
}

// ---- Candidates ----

typedef struct {
    double period;
    double evidence; // the logarithm of the odds against noise
} Candidate;

// For a model with so many free values that explains a share of the whitened spectrum.
static double evidence_for(double share, double freedom, long count)
{
    double left = fmax(1 - share, 1e-9), spare = (double)count - 1 - freedom;
    double ratio = share / freedom / (left / spare);
    if (!(ratio > 1))
        return -INFINITY;
    return -(double)(count - 1) / 2 * log(left * (double)(count - 1) / spare) -
           freedom / 2 * log(ratio);
}

// What the means by phase explain is a sum of covariances at the multiples of the period.
static Candidate best_profile(const Spectrum *spectrum)
{
    long count = spectrum->count, size = spectrum->size;
    g_autofree double complex *covariances = g_new0(double complex, size);
    for (long k = 0; k < size; k++)
        covariances[k] = spectrum->powers[MIN(k, size - k)];
    fourier_transform(covariances, size);
    Candidate best = {0, -INFINITY};
    for (long period = 2; 2 * period <= count; period++) {
        double sum = 0;
        for (long lag = period; lag < count; lag += period)
            sum += creal(covariances[lag]);
        double share = (1 + 2 * sum / creal(covariances[0])) * (double)period / (double)count;
        double evidence = evidence_for(share, (double)period - 1, count) - log((double)period);
        if (evidence > best.evidence)
            best = (Candidate){(double)period, evidence};
    }
    return best;
}

// Moves to the top of a parabola through three points, ever closer together.
static double refine_frequency(Values values, double frequency, double step)
{
    for (int round = 0; round < 3; round++, step /= 4) {
        double below = wave_fit(values, frequency - step).energy;
        double above = wave_fit(values, frequency + step).energy;
        double bend = 2 * wave_fit(values, frequency).energy - below - above;
        if (bend > 0)
            frequency += step * CLAMP((above - below) / (2 * bend), -1, 1);
    }
    return frequency;
}

// A period is whole if that is within three standard errors.
static double settle_period(const Spectrum *spectrum, long peak)
{
    Values values = {spectrum->values, spectrum->count};
    double bin = 1 / (double)spectrum->size;
    double frequency = refine_frequency(values, (double)peak * bin, bin / 2);
    double whole = fmax(round(1 / frequency), 2);
    double error = 0.4 / (double)spectrum->count / sqrt(fmin(spectrum->powers[peak], 1e4));
    bool is_whole = fabs(frequency - 1 / whole) < 3 * error && 6 * error * whole * whole < 4;
    return is_whole || frequency >= 0.5 ? whole : 1 / frequency;
}

static Candidate best_wave(const Spectrum *spectrum)
{
    long count = spectrum->count, bins = spectrum->size / 2;
    long peak = MIN(lround(least_wave_cycles * (double)spectrum->size / (double)count), bins - 1);
    for (long k = peak; k < bins; k++)
        peak = spectrum->powers[k] > spectrum->powers[peak] ? k : peak;
    double mean = mean_of((Values){spectrum->powers, bins});
    double share = 2 * spectrum->powers[peak] / mean / (double)count;
    double evidence = evidence_for(share, 2, count) - log((double)count) + 2;
    bool is_peak = spectrum->powers[peak] >= spectrum->powers[peak - 1];
    if (!is_peak || evidence < 0)
        return (Candidate){0, -INFINITY};
    return (Candidate){settle_period(spectrum, peak), evidence};
}

static double strongest_period(Values values)
{
    static const double least_evidence = 3;
    g_auto(Spectrum) spectrum = spectrum_of(values);
    Candidate profile = best_profile(&spectrum), wave = best_wave(&spectrum);
    Candidate best = wave.evidence > profile.evidence ? wave : profile;
    return best.evidence > least_evidence ? best.period : 0;
}

// ---- The search ----

static bool has_period(const Cycles *cycles, double period)
{
    for (int i = 0; i < cycles->count; i++)
        if (cycles->periods[i] == period)
            return true;
    return false;
}

Cycles periods_find(Values values, const long *expected)
{
    Cycles cycles = {0};
    g_autofree double *rest = values_copy(values);
    g_autofree double *seasonal = g_new0(double, values.count);
    for (; *expected; expected++)
        if (season_extract((double)*expected, rest, values.count, 0, seasonal))
            cycles.periods[cycles.count++] = (double)*expected;
    while (values.count >= LEAST_VALUES && cycles.count < MOST_CYCLES) {
        double period = strongest_period((Values){rest, values.count});
        if (period == 0 || has_period(&cycles, period) ||
            !season_extract(period, rest, values.count, 0, seasonal))
            break;
        cycles.periods[cycles.count++] = period;
    }
    return cycles;
}

// ---- Exact repeats ----

typedef struct {
    long length;
    long compared, changes; // pairs with no value missing, and those that differ from the next
} Run;

// Goes back from the newest value for as long as each equals the one a period before it.
static Run matching_run(Values values, long period)
{
    Run run = {0};
    double later = NAN;
    for (long i = values.count - 1; i >= period; i--, run.length++) {
        double value = values.at[i], before = values.at[i - period];
        if (isnan(value) || isnan(before))
            continue;
        if (value != before)
            break;
        run.changes += value != later && !isnan(later);
        run.compared++;
        later = value;
    }
    return run;
}

static bool is_beyond_chance(Run run, long period, long count)
{
    if (period == 1)
        return (run.length == count - 1 && 2 * run.compared >= run.length) ||
               run.compared >= MAX(count / 4, LEAST_CONSTANT_RUN);
    bool is_whole = run.length == count - period && run.compared >= period && run.changes > 0;
    return is_whole || (run.changes >= LEAST_CHANGES && 2 * run.compared >= period);
}

// By Fine and Wilf's theorem, a period within a run already found cannot have a longer one.
long periods_find_repeat(Values values)
{
    long best = 0, longest = 0;
    for (long period = 1; period < values.count - longest;) {
        Run run = matching_run(values, period);
        if (run.length > longest && is_beyond_chance(run, period, values.count)) {
            best = period;
            longest = run.length;
        }
        period = 1 + MAX(period, run.compared / 2);
    }
    return best;
}
