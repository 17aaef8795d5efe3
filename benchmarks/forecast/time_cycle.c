// Times the paper's cycle, which makes a network, learns 1,000 samples and forecasts 72.
//
//     time_cycle all|default FIELDS    prints the best seconds of several cycles, on all ranks
//     time_cycle dense FIELDS TICKS    the reference's seconds, scaled up from so many ticks
//
// Each then prints a hash of the forecast, if it ran a whole cycle.
#include "common/hash.h"
#include "forecast/dense.h"

#include <bpar/bpar.h>

#include <math.h>
#include <stdio.h>

enum { LEARNED = 1000, FORECAST = 72, TICKS = LEARNED + FORECAST };
enum { CHANNELS = 4, CLOCKS = 2, INPUTS = CHANNELS + CLOCKS, DECILES = 10, WIDTH = 3 };

static int16_t codes[TICKS][INPUTS], guesses[TICKS][CHANNELS];
static int32_t potentials[TICKS][CHANNELS * (DECILES + WIDTH - 1)];

// Hourly deciles: a daily wave, and noise enough that every neuron is in use.
static void make_codes(void)
{
    for (int tick = 0; tick < TICKS; tick++) {
        for (int channel = 0; channel < CHANNELS; channel++) {
            double wave = 4.5 + 4 * sin(2 * G_PI * (tick + 5 * channel) / 24);
            long decile = lround(wave) + (long)(hash_add(tick, channel) % 5) - 2;
            codes[tick][channel] =
                (int16_t)(tick < LEARNED ? CLAMP(decile, 0, DECILES - 1) : BPAR_RNN_UNKNOWN);
        }
        codes[tick][CHANNELS] = (int16_t)(tick % 24 + (tick / 24 % 7 >= 5 ? 24 : 0));
        codes[tick][CHANNELS + 1] = (int16_t)(tick % 24);
    }
}

static bpar_rnn_design design_of(int fields)
{
    static const bpar_rnn_input inputs[INPUTS] = {
        {DECILES, WIDTH}, {DECILES, WIDTH}, {DECILES, WIDTH}, {DECILES, WIDTH}, {48, 1}, {24, 1}};
    bpar_rnn_design design = bpar_rnn_defaults(CHANNELS, CLOCKS, inputs);
    design.fields = fields;
    design.columns = MIN(fields, fields > 12 ? 5 : 4);
    design.is_distributed = true;
    return design;
}

static bpar_rnn_ticks ticks_of(int first, int count)
{
    return (bpar_rnn_ticks){count, codes[first], guesses[first], potentials[first]};
}

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static double time_cycle(const bpar_rnn_design *design)
{
    bpar_rnn_ticks past = ticks_of(0, LEARNED), future = ticks_of(LEARNED, FORECAST);
    g_autoptr(GError) error = NULL;
    bpar_barrier();
    double start = now();
    g_autoptr(bpar_rnn) rnn = bpar_rnn_new(design, &error);
    if (!rnn || !bpar_rnn_learn(rnn, &past, &error) || !bpar_rnn_forecast(rnn, &future, &error))
        bpar_fatal("%s", error->message);
    bpar_barrier();
    return now() - start;
}

// Its set-up is left out. Ticks are cheaper until the fields have filled, so those are not scaled.
static double time_dense(const bpar_rnn_design *design, int count)
{
    int filling = design->fields, steady = CLAMP(count - filling, 1, LEARNED - filling);
    bpar_rnn_ticks first = ticks_of(0, filling), rest = ticks_of(filling, steady);
    bpar_rnn_ticks future = ticks_of(LEARNED, count >= TICKS ? FORECAST : 1);
    g_autoptr(Dense) dense = dense_new(design);
    double start = now();
    dense_learn(dense, &first);
    double filled = now();
    dense_learn(dense, &rest);
    double learned = now();
    dense_forecast(dense, &future);
    return filled - start + (learned - filled) * (LEARNED - filling) / steady +
           (now() - learned) * FORECAST / (double)future.count;
}

static double best_cycle(const bpar_rnn_design *design)
{
    double best = INFINITY;
    for (int round = 0; round < 5; round++)
        best = fmin(best, time_cycle(design));
    return best;
}

static uint64_t forecast_hash(void)
{
    uint64_t hash = 0;
    for (int tick = LEARNED; tick < TICKS; tick++)
        for (size_t i = 0; i < G_N_ELEMENTS(potentials[tick]); i++)
            hash = hash_add(hash, (uint32_t)potentials[tick][i]);
    return hash;
}

int main(int count, char **words)
{
    bpar_init();
    bool is_dense = count == 4 && g_str_equal(words[1], "dense");
    if (count != 3 && !is_dense)
        bpar_fatal("usage: time_cycle all|default FIELDS, or time_cycle dense FIELDS TICKS");
    make_codes();
    bpar_rnn_design design = design_of((int)g_ascii_strtoll(words[2], NULL, 10));
    design.keeps_all_synapses = g_str_equal(words[1], "all");
    int ticks = is_dense ? (int)g_ascii_strtoll(words[3], NULL, 10) : TICKS;
    double seconds = is_dense ? time_dense(&design, ticks) : best_cycle(&design);
    if (bpar_rank() == 0)
        printf("%.6f %" G_GINT64_MODIFIER "x\n", seconds, ticks >= TICKS ? forecast_hash() : 0);
    bpar_finalize();
    return 0;
}
