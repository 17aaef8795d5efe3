// The network against the dense reference, on however many ranks this is started.
#include "forecast/dense.h"
#include "forecast/network/snapshot.h"
#include "support/ranks.h"

#include <bpar/collective.h>
#include <bpar/counters.h>

#include <string.h>

enum { MOST_INPUTS = 6, MOST_TICKS = 40, MOST_CHANNEL_NEURONS = 256 };

typedef struct {
    bpar_rnn_input inputs[MOST_INPUTS];
    bpar_rnn_design design;
} Case;

static double one_of(Random *random, double a, double b, double c)
{
    return (const double[]){a, b, c}[random_between(random, 0, 2)];
}

// A low alpha or threshold lets far spikes fire neurons, so that the fields are no delay line.
static void draw_case(Random *random, Case *drawn)
{
    for (int i = 0; i < MOST_INPUTS; i++)
        drawn->inputs[i] =
            (bpar_rnn_input){(int)random_between(random, 1, 14), (int)random_between(random, 1, 3)};
    bpar_rnn_design *design = &drawn->design;
    *design = bpar_rnn_defaults((int)random_between(random, 1, 4),
                                (int)random_between(random, 0, 2), drawn->inputs);
    design->fields = (int)random_between(random, 1, 5);
    design->columns = (int)random_between(random, 1, 4);
    design->field_width = (int)random_between(random, 1, 12);
    design->field_height = 1;
    design->refractory = (int)one_of(random, 1, 1, 3);
    design->bound = (int)one_of(random, 7, 31, 63);
    design->forget_every = (int)one_of(random, 0, 0, 23);
    bpar_rnn_fit(design);
    design->gamma = one_of(random, 0.05, 0.3, 1);
    design->alpha = one_of(random, design->alpha, design->alpha, one_of(random, 0.5, 8, 40));
    design->h = one_of(random, 1, 2, 16);
    design->threshold = one_of(random, 0.5, 0.5, one_of(random, 0, 0.02, 0.9));
    design->keeps_all_synapses = random_between(random, 0, 2) == 0;
    design->is_distributed = true;
}

// Mostly a repeating pattern, so that counters reach their bounds.
static void draw_codes(Random *random, const bpar_rnn_design *design, long first, long count,
                       int16_t *codes)
{
    for (long tick = first; tick < first + count; tick++)
        for (int i = 0; i < design->channels + design->clocks; i++) {
            long kind = random_between(random, 0, 9), size = design->inputs[i].codes;
            long code = kind > 2 ? tick % 2 * (i + 1) % size : random_between(random, 0, size - 1);
            *codes++ = (int16_t)(kind == 0 && i < design->channels ? BPAR_RNN_UNKNOWN : code);
        }
}

// ---- Comparing ----

static void run_both(bpar_rnn *rnn, Dense *dense, const int16_t *codes, long count, bool learns)
{
    int16_t guesses[2][MOST_TICKS * MOST_INPUTS] = {0};
    static int32_t potentials[2][MOST_TICKS * MOST_CHANNEL_NEURONS];
    bpar_rnn_ticks ours = {count, codes, guesses[0], potentials[0]};
    bpar_rnn_ticks theirs = {count, codes, guesses[1], potentials[1]};
    assert_true((learns ? bpar_rnn_learn : bpar_rnn_forecast)(rnn, &ours, NULL));
    (learns ? dense_learn : dense_forecast)(dense, &theirs);
    assert_int_equal(bpar_rnn_channel_neurons(rnn), dense->channel_neurons);
    assert_memory_equal(potentials[0], potentials[1],
                        sizeof(int32_t) * count * dense->channel_neurons);
    assert_memory_equal(guesses[0], guesses[1], sizeof guesses[0]);
}

// Layer 1's last spikes have yet to be sent, so the reference's rest for them has not begun.
static const int8_t *compare_spikes(const Dense *dense, const int8_t *saved)
{
    int refractory = dense->design.refractory;
    for (int layer = 0; layer < 2; layer++)
        for (int age = 0; age < refractory; age++)
            for (int neuron = 0; neuron < dense->neurons; neuron++)
                assert_int_equal(*saved++, layer == 1 && age == 0
                                               ? dense->spikes[1][neuron]
                                               : dense->rest[layer][neuron] == refractory - age);
    return saved;
}

// A source in field f fires f + 1 ticks after its own phase, so it bears on one phase's guesses.
static void compare_kept_counters(const Dense *dense, const int8_t *saved)
{
    const bpar_rnn_design *design = &dense->design;
    int area = design->field_width * design->field_height, phases = design->refractory + 1;
    for (int phase = 0; phase < phases; phase++)
        for (int k = 0; k < dense->channel_neurons; k++) {
            const int8_t *row = dense->counters[0] + (phase * (area / phases) + k) * dense->neurons;
            for (int source = 0; source < dense->neurons; source++) {
                int heard_in = (source % area / (area / phases) + source / area + 1) % phases;
                assert_int_equal(*saved++, heard_in == phase ? row[source] : 0);
            }
        }
}

// Returns whether the network keeps all its synapses.
static bool compare_states(bpar_rnn *rnn, const Dense *dense)
{
    g_autoptr(GBytes) saved = bpar_rnn_save(rnn, NULL);
    size_t size, layer_bytes = (size_t)dense->neurons * dense->neurons;
    const int8_t *bytes = g_bytes_get_data(saved, &size);
    if (bpar_rank() > 0)
        return false;
    const int8_t *counters = compare_spikes(dense, bytes + RNN_SNAPSHOT_HEADER_BYTES);
    bool keeps_all = (size_t)(bytes + size - counters) == 2 * layer_bytes;
    assert_true(keeps_all || !dense->design.keeps_all_synapses);
    if (!keeps_all)
        compare_kept_counters(dense, counters);
    for (int layer = 0; layer < 2 && keeps_all; layer++)
        assert_memory_equal(counters + layer * layer_bytes, dense->counters[layer], layer_bytes);
    return keeps_all;
}

static bool compare_runs(Random *random, const bpar_rnn_design *design, int rounds)
{
    g_autoptr(bpar_rnn) rnn = bpar_rnn_new(design, NULL);
    g_autoptr(Dense) dense = dense_new(design);
    assert_non_null(rnn);
    bool keeps_all = false;
    for (int round = 0; round < rounds; round++) {
        int16_t codes[MOST_TICKS * MOST_INPUTS];
        long count = random_between(random, 1, MOST_TICKS);
        draw_codes(random, design, dense->tick, count, codes);
        run_both(rnn, dense, codes, count, round % 4 != 2);
        keeps_all = compare_states(rnn, dense);
    }
    return keeps_all;
}

// ---- Tests ----

// Ranks that outnumber the cores wait for the scheduler at every pass, so they get fewer cases.
static int count_trials(int most)
{
    return bpar_ranks() > 2 ? most / 4 : most;
}

TEST(random_designs_equal_the_reference)
{
    static const char *const kernels[] = {"avx512", "avx2", "portable"};
    Random random = {1};
    int trials = count_trials(36), delay_lines = 0, unproved = 0;
    for (int trial = 0; trial < trials; trial++) {
        Case drawn;
        draw_case(&random, &drawn);
        g_setenv("BPAR_NNET_KERNELS", kernels[trial % 3], true);
        bool keeps_all = compare_runs(&random, &drawn.design, 8);
        delay_lines += !keeps_all;
        unproved += keeps_all && !drawn.design.keeps_all_synapses;
    }
    g_unsetenv("BPAR_NNET_KERNELS");
    assert_true(bpar_rank() > 0 || MIN(delay_lines, unproved) >= trials / 7);
}

static const bpar_rnn_input usual_inputs[] = {{10, 3}, {10, 3}, {10, 3}, {10, 3}, {48, 1}, {24, 1}};

static bpar_rnn_design usual_design(bool keeps_all_synapses)
{
    bpar_rnn_design design = bpar_rnn_defaults(4, 2, usual_inputs);
    design.fields = 3;
    design.columns = 2;
    design.keeps_all_synapses = keeps_all_synapses;
    design.is_distributed = true;
    return design;
}

TEST(the_usual_design_equals_the_reference)
{
    Random random = {2};
    long transfers = bpar_counters.cyclic_transfers;
    for (int keeps_all = 0; keeps_all < 2; keeps_all++) {
        bpar_rnn_design design = usual_design(keeps_all);
        assert_int_equal(compare_runs(&random, &design, 4), keeps_all && bpar_rank() == 0);
    }
    assert_int_equal(bpar_counters.cyclic_transfers > transfers, bpar_ranks() > 1);
}

TEST(a_rank_holds_only_its_share)
{
    bpar_rnn_design design = usual_design(true);
    RnnPlan plan;
    rnn_plan_init(&plan, &design, bpar_rank(), bpar_ranks());
    int32_t held = plan.own_count;
    assert_in_range(held, plan.chunks / bpar_ranks(), (plan.chunks - 1) / bpar_ranks() + 1);
    bpar_all_reduce(&held, 1, BPAR_INT32, BPAR_SUM);
    assert_int_equal(held, plan.chunks);
    rnn_plan_clear(&plan);
}

// Goes on from `saved`, if there is one, through the ticks from `first` up to `end`.
static GBytes *resume(bpar_rnn_design design, bool is_distributed, GBytes *saved,
                      const int16_t *codes, long first, long end)
{
    if (!is_distributed && bpar_rank() > 0)
        return g_bytes_new(NULL, 0);
    design.is_distributed = is_distributed;
    g_autoptr(bpar_rnn) rnn = bpar_rnn_new(&design, NULL);
    assert_true(!saved || bpar_rnn_restore(rnn, saved, NULL));
    bpar_rnn_ticks ticks = {.count = end - first,
                            .codes = codes + first * (design.channels + design.clocks)};
    assert_true(bpar_rnn_learn(rnn, &ticks, NULL));
    return bpar_rnn_save(rnn, NULL);
}

TEST(resuming_on_other_ranks_equals_never_stopping)
{
    Random random = {3};
    for (int trial = 0; trial < count_trials(12); trial++) {
        Case drawn;
        int16_t codes[90 * MOST_INPUTS];
        draw_case(&random, &drawn);
        draw_codes(&random, &drawn.design, 0, 90, codes);
        g_autoptr(GBytes) whole = resume(drawn.design, false, NULL, codes, 0, 90);
        g_autoptr(GBytes) first = resume(drawn.design, true, NULL, codes, 0, trial * 3);
        g_autoptr(GBytes) second = resume(drawn.design, false, first, codes, trial * 3, 61);
        g_autoptr(GBytes) third = resume(drawn.design, true, second, codes, 61, 90);
        assert_true(g_bytes_equal(whole, third));
    }
}

static void assert_refused(bool succeeded, GError **error, const char *cause)
{
    assert_false(succeeded);
    assert_non_null(strstr((*error)->message, cause));
    g_clear_error(error);
}

TEST(misuse_is_refused_on_every_rank)
{
    GError *error = NULL;
    bpar_rnn_design design = usual_design(false), other = design;
    g_autoptr(bpar_rnn) rnn = bpar_rnn_new(&design, NULL);
    bpar_rnn_ticks ticks = {.count = 1, .codes = (const int16_t[]){0, 10, 0, 0, 0, 0}};
    assert_refused(bpar_rnn_learn(rnn, &ticks, &error), &error, "code 10 for input 1");
    ticks.codes = (const int16_t[]){0, 0, 0, 0, BPAR_RNN_UNKNOWN, 0};
    assert_refused(bpar_rnn_forecast(rnn, &ticks, &error), &error, "code -1 for input 4");

    g_autoptr(GBytes) saved = bpar_rnn_save(rnn, NULL);
    g_autoptr(GBytes) cut = g_bytes_new_from_bytes(saved, 0, g_bytes_get_size(saved) / 2);
    assert_refused(bpar_rnn_restore(rnn, cut, &error), &error, "damaged");
    other.gamma = 0.2;
    g_autoptr(bpar_rnn) stranger = bpar_rnn_new(&other, NULL);
    assert_refused(bpar_rnn_restore(stranger, saved, &error), &error, "another design");

    other.field_height = 10;
    assert_refused(bpar_rnn_new(&other, &error), &error, "need fields of 240 neurons");
    other.bound = 64;
    assert_refused(bpar_rnn_new(&other, &error), &error, "the bound must be from 1 to 63");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_designs_equal_the_reference),
        cmocka_unit_test(the_usual_design_equals_the_reference),
        cmocka_unit_test(a_rank_holds_only_its_share),
        cmocka_unit_test(resuming_on_other_ranks_equals_never_stopping),
        cmocka_unit_test(misuse_is_refused_on_every_rank),
    };
    return RUN_ON_RANKS(tests);
}
