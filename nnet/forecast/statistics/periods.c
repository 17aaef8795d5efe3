// The search takes out one cycle at a time, and looks again at what is left. It judges each by the
// whitened spectrum, so that neither a trend nor a wandering level passes for a cycle.
#include "forecast/statistics/periods.h"

#include "common/memory.h"
#include "forecast/statistics/autoregression.h"
#include "forecast/statistics/fourier.h"

#include <math.h>

enum { LEAST_VALUES = 12, LEAST_BAND = 24, NOMINEES = 4, HARMONICS = 4, MOST_MULTIPLE = 7 };

static const double least_wave_cycles = 2.5, least_evidence = 4;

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
    g_autofree double *band = ZEROED_NEW(double, bins);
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
    g_autofree double complex *padded = ZEROED_NEW(double complex, spectrum.size);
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

// For a model with so many free values that explains a share of what has been whitened.
static double evidence_for(double share, double freedom, long count)
{
    double values = (double)count - 1;
    double left = fmax(1 - share, 1e-9) / (values - freedom), ratio = share / freedom / left;
    if (!(ratio > 1))
        return -INFINITY;
    return -values / 2 * log(left * values) - freedom / 2 * log(ratio);
}

// These two also pay for the search among periods.
static double profile_evidence(double share, long period, long count)
{
    return evidence_for(share, (double)period - 1, count) - log((double)period);
}

static double wave_evidence(double share, int waves, long count)
{
    return evidence_for(share, 2 * waves, count) - log((double)count) + 1;
}

// Keeps the best few, in order.
static void nominate(Candidate *nominees, Candidate candidate)
{
    for (int i = 0; i < NOMINEES; i++)
        if (candidate.evidence > nominees[i].evidence) {
            Candidate displaced = nominees[i];
            nominees[i] = candidate;
            candidate = displaced;
        }
}

// What the means by phase explain is close to a sum of covariances at the multiples of the period.
static void nominate_profiles(const Spectrum *spectrum, Candidate *nominees)
{
    long count = spectrum->count, size = spectrum->size;
    g_autofree double complex *covariances = ZEROED_NEW(double complex, size);
    for (long k = 0; k < size; k++)
        covariances[k] = spectrum->powers[MIN(k, size - k)];
    fourier_transform(covariances, size);
    for (long period = 2; 2 * period <= count; period++) {
        double sum = 0, steps = (double)period;
        for (long lag = period; lag < count; lag += period)
            sum += creal(covariances[lag]);
        double share = (1 + 2 * sum / creal(covariances[0])) * steps / (double)count;
        if (sum > 0)
            nominate(nominees,
                     (Candidate){steps, profile_evidence(fmin(share, 0.97), period, count)});
    }
}

// Moves to the top of a parabola through three points, ever closer together.
static double refine_frequency(Values values, double frequency, double step)
{
    for (int round = 0; round < 3; round++) {
        double below = wave_fit(values, frequency - step).energy;
        double above = wave_fit(values, frequency + step).energy;
        double bend = 2 * wave_fit(values, frequency).energy - below - above;
        if (bend > 0)
            frequency += step * CLAMP((above - below) / (2 * bend), -1, 1);
        step /= 4;
    }
    return frequency;
}

// A period is whole if that is within three standard errors, and more readily if it is then a
// multiple of the first one found.
static double settle_period(const Spectrum *spectrum, long peak, double first)
{
    Values values = {spectrum->values, spectrum->count};
    double bin = 1 / (double)spectrum->size, count = (double)spectrum->count;
    double frequency = refine_frequency(values, (double)peak * bin, bin / 2);
    double error = 0.4 / count / sqrt(fmin(spectrum->powers[peak], 1e4));
    double multiple = first > 0 ? first * fmax(round(1 / frequency / first), 1) : 1;
    if (multiple <= MOST_MULTIPLE * first &&
        fabs(frequency - 1 / multiple) < 3 * error + 0.08 / count)
        return multiple;
    double whole = fmax(round(1 / frequency), 2);
    bool is_whole = fabs(frequency - 1 / whole) < 3 * error && 6 * error * whole * whole < 4;
    return is_whole || frequency >= 0.5 ? whole : 1 / frequency;
}

static Candidate best_wave(const Spectrum *spectrum, double first)
{
    long count = spectrum->count, bins = spectrum->size / 2;
    long peak = MIN(lround(least_wave_cycles * (double)spectrum->size / (double)count), bins - 1);
    for (long k = peak; k < bins; k++)
        peak = spectrum->powers[k] > spectrum->powers[peak] ? k : peak;
    double mean = mean_of((Values){spectrum->powers, bins});
    double evidence = wave_evidence(2 * spectrum->powers[peak] / mean / (double)count, 1, count);
    if (spectrum->powers[peak] < spectrum->powers[peak - 1] || evidence < 0)
        return (Candidate){0, -INFINITY};
    return (Candidate){settle_period(spectrum, peak, first), evidence};
}

// ---- Choosing among them ----

static double profile_energy(Values values, long period)
{
    g_autofree double *sums = ZEROED_NEW(double, period);
    for (long first = 0; first < values.count; first += period)
        for (long i = 0; i < MIN(period, values.count - first); i++)
            sums[i] += values.at[first + i];
    long cycles = values.count / period, longer = values.count % period;
    return dot(sums, sums, longer) / (double)(cycles + 1) +
           dot(sums + longer, sums + longer, period - longer) / (double)cycles;
}

static void challenge_with_profile(Candidate *best, Values values, long period)
{
    if (period < 2 || 2 * period > values.count)
        return;
    double share = profile_energy(values, period) / dot(values.at, values.at, values.count);
    double evidence = profile_evidence(share, period, values.count);
    if (evidence > best->evidence)
        *best = (Candidate){(double)period, evidence};
}

// A wave may be one harmonic of a period that is not whole. It then has the others on its side,
// and they are found in later rounds.
static void challenge_with_wave(Candidate *best, Values values, double period)
{
    double total = dot(values.at, values.at, values.count);
    double evidence = wave_evidence(wave_fit(values, 1 / period).energy / total, 1, values.count);
    for (int times = 1; times < HARMONICS && values.count >= 16 * HARMONICS; times++) {
        double base = times * period, energy = 0;
        if (fabs(base - round(base)) * (double)values.count < 0.1 * base * base)
            continue;
        for (int k = 1; k <= HARMONICS && 2 * k < base; k++)
            energy += wave_fit(values, k / base).energy;
        evidence = fmax(evidence, wave_evidence(energy / total, HARMONICS, values.count));
    }
    if (evidence > best->evidence)
        *best = (Candidate){period, evidence};
}

// Each is 0 if there is none.
typedef struct {
    double best, wave;
} Choice;

// Exact fits have the last word, since the spectrum cannot tell a strong cycle from its multiples.
static Choice choose_period(Values values, double first)
{
    g_auto(Spectrum) spectrum = spectrum_of(values);
    Values white = {spectrum.values, spectrum.count};
    Candidate nominees[NOMINEES] = {0}, wave = best_wave(&spectrum, first);
    nominate_profiles(&spectrum, nominees);
    Candidate best = wave.evidence > nominees[0].evidence ? wave : nominees[0];
    if (best.evidence <= least_evidence)
        return (Choice){0};
    best.evidence = least_evidence;
    if (wave.period > 0)
        challenge_with_wave(&best, white, wave.period);
    for (int times = 1; times <= MOST_MULTIPLE; times++)
        for (int off = -1; off <= 1; off++)
            challenge_with_profile(&best, white, lround(times * wave.period) + off);
    for (int i = 0; i < NOMINEES; i++)
        for (long period = (long)nominees[i].period, part = 1; 2 * part <= period; part++)
            if (period % part == 0 && (i == 0 || part <= MOST_MULTIPLE))
                challenge_with_profile(&best, white, period / part);
    return (Choice){best.period, wave.evidence > least_evidence ? wave.period : 0};
}

// ---- The search ----

// False if the period is 0, is there already, or does not show.
static bool add_cycle(Cycles *cycles, double period, double *rest, long count, double *seasonal)
{
    for (int i = 0; i < cycles->count; i++)
        if (cycles->periods[i] == period)
            return false;
    if (period == 0 || !season_extract(period, rest, count, 0, seasonal))
        return false;
    cycles->periods[cycles->count++] = period;
    return true;
}

Cycles periods_find(Values values, const long *expected, double *seasonal)
{
    Cycles cycles = {0};
    g_autofree double *rest = values_copy(values);
    for (; *expected; expected++)
        add_cycle(&cycles, (double)*expected, rest, values.count, seasonal);
    while (values.count >= LEAST_VALUES && cycles.count < MOST_CYCLES) {
        Choice choice = choose_period((Values){rest, values.count}, cycles.periods[0]);
        if (!add_cycle(&cycles, choice.best, rest, values.count, seasonal) &&
            !add_cycle(&cycles, choice.wave, rest, values.count, seasonal))
            break;
    }
    return cycles;
}
