// The network's guesses, potentials, spikes and counters on a device equal the processor's.
#include "gpu/harness.h"

#include <bpar/rnn.h>

enum { CHANNELS = 3, CLOCKS = 2, INPUTS = CHANNELS + CLOCKS };

typedef struct {
    Random random;
    bpar_rnn_design design;
    bpar_rnn *cpu, *device;
} Pair;

static bpar_rnn *network_on(bpar_device where, bpar_rnn_design design)
{
    GError *error = NULL;
    design.device = where;
    bpar_rnn *rnn = bpar_rnn_new(&design, &error);
    assert_string_equal(error ? error->message : "", "");
    return rnn;
}

static Pair pair_of(bpar_rnn_design design, uint64_t seed)
{
    return (Pair){{seed}, design, network_on(BPAR_CPU, design), network_on(device, design)};
}

static void pair_clear(Pair *pair)
{
    bpar_rnn_free(pair->cpu);
    bpar_rnn_free(pair->device);
}

// A short cycle drives counters to their bounds, and noise and gaps disturb it.
static int16_t *codes_new(Pair *pair, long rows)
{
    int16_t *codes = g_new(int16_t, rows *INPUTS);
    for (long k = 0; k < rows * INPUTS; k++) {
        long input = k % INPUTS, noise = random_between(&pair->random, -1, 40);
        long code = noise < 10 ? noise : k / INPUTS % 4 * 5;
        codes[k] =
            (int16_t)(code < 0 && input < CHANNELS ? BPAR_RNN_UNKNOWN
                                                   : labs(code) % pair->design.inputs[input].codes);
    }
    return codes;
}

static void compare_ticks(Pair *pair, long count, bool learns)
{
    long rows = count * MAX(pair->design.series, 1);
    long guessed = rows * CHANNELS, summed = rows * bpar_rnn_channel_neurons(pair->cpu);
    g_autofree int16_t *codes = codes_new(pair, rows), *guesses = g_new0(int16_t, 2 * guessed);
    g_autofree int32_t *potentials = g_new0(int32_t, 2 * summed);
    for (int side = 0; side < 2; side++) {
        bpar_rnn_ticks ticks = {count, codes, guesses + side * guessed, potentials + side * summed};
        assert_true((learns ? bpar_rnn_learn : bpar_rnn_forecast)(side ? pair->device : pair->cpu,
                                                                  &ticks, NULL));
    }
    assert_memory_equal(potentials, potentials + summed, summed * sizeof *potentials);
    assert_memory_equal(guesses, guesses + guessed, guessed * sizeof *guesses);
}

static void compare_states(const Pair *pair)
{
    g_autoptr(GBytes) expected = bpar_rnn_save(pair->cpu, NULL);
    g_autoptr(GBytes) saved = bpar_rnn_save(pair->device, NULL);
    assert_true(team_rank() > 0 || g_bytes_get_size(saved) > 0);
    assert_true(g_bytes_equal(expected, saved));
}

static void compare_life(bpar_rnn_design design, uint64_t seed, long ticks)
{
    Pair pair = pair_of(design, seed);
    compare_ticks(&pair, ticks, true);
    compare_ticks(&pair, ticks / 4 + 1, false);
    compare_ticks(&pair, 1, true);
    compare_states(&pair);
    pair_clear(&pair);
}

static bpar_rnn_design usual_design(void)
{
    static const bpar_rnn_input inputs[INPUTS] = {{10, 3}, {10, 3}, {17, 1}, {48, 2}, {24, 1}};
    bpar_rnn_design design = bpar_rnn_defaults(CHANNELS, CLOCKS, inputs);
    design.is_distributed = team_size() > 1;
    return design;
}

// Of each three seeds one gives a delay line, one keeps all its synapses, and in one far spikes
// fire neurons. Fields have any number of neurons, so their last chunks are ragged.
TEST(random_designs_agree)
{
    for (int seed = 0; seed < (is_small ? 3 : 18); seed++) {
        Random random = {seed};
        bpar_rnn_input inputs[INPUTS];
        for (int i = 0; i < INPUTS; i++)
            inputs[i] = (bpar_rnn_input){(int)random_between(&random, 1, is_small ? 5 : 19),
                                         (int)random_between(&random, 1, 3)};
        bpar_rnn_design design = usual_design();
        design.inputs = inputs;
        design.fields = (int)random_between(&random, 1 + is_small, is_small ? 2 : 7);
        design.columns = (int)random_between(&random, 1, 3);
        design.field_width = (int)random_between(&random, 3, 13);
        design.field_height = 1;
        design.refractory = seed % 4 == 1 ? 2 : 1;
        design.bound = seed % 2 ? 3 : 63;
        design.forget_every = seed % 5 < 3 ? 3 + seed : 0;
        design.series = seed % 4 == 0 ? 2 : 0;
        bpar_rnn_fit(&design);
        design.keeps_all_synapses = seed % 3 == 1;
        if (seed % 3 == 2) {
            design.alpha = (double)random_between(&random, 1, 20);
            design.threshold = 0.05;
        }
        compare_life(design, seed, is_small ? 3 : 45);
    }
}

TEST(the_papers_largest_network_agrees)
{
    bpar_rnn_design design = usual_design();
    design.fields = 15;
    design.columns = 5;
    design.keeps_all_synapses = true;
    compare_life(design, 1, 20);
}

// A group lists their sources in several parts. The second has more words of spikes than a group
// has lanes, the third as many channel neurons as can stream, and the fourth one more.
TEST(crowded_networks_agree)
{
    static const struct {
        bpar_rnn_input inputs[INPUTS];
        int fields;
        bool keeps_all;
    } cases[] = {
        {{{2, 1}, {2, 1}, {3, 1}, {2, 64}, {2, 64}}, 4, false},
        {{{3, 33}, {2, 1}, {5, 9}, {2, 20}, {3, 1}}, 55, false},
        {{{200, 33}, {2, 1}, {17, 3}, {2, 64}, {3, 64}}, 4, false},
        {{{200, 33}, {2, 1}, {18, 3}, {2, 64}, {3, 64}}, 4, false},
        {{{3, 33}, {2, 1}, {5, 9}, {2, 64}, {3, 64}}, 4, true},
    };
    for (size_t i = 0; i < (is_small ? 1 : G_N_ELEMENTS(cases)); i++) {
        bpar_rnn_design design = usual_design();
        design.is_distributed &= i != 1; // its many launches would be slow on a processor
        design.inputs = cases[i].inputs;
        design.fields = cases[i].fields;
        design.field_height = 1;
        design.forget_every = 7;
        design.keeps_all_synapses = cases[i].keeps_all;
        bpar_rnn_fit(&design);
        compare_life(design, i, design.fields + 1);
    }
}

TEST(ticks_that_nobody_waits_for_keep_their_order)
{
    Pair pair = pair_of(usual_design(), 6);
    for (long count = 0; count < 9; count++) {
        g_autofree int16_t *codes = codes_new(&pair, count);
        bpar_rnn_ticks ticks = {.count = count, .codes = codes};
        assert_true(bpar_rnn_learn(pair.cpu, &ticks, NULL));
        assert_true(bpar_rnn_learn(pair.device, &ticks, NULL));
    }
    compare_ticks(&pair, 3, false);
    compare_states(&pair);
    pair_clear(&pair);
}

TEST(a_call_may_be_longer_than_a_launch)
{
    bpar_rnn_design design = usual_design();
    design.inputs = (const bpar_rnn_input[]){{3, 2}, {2, 1}, {4, 1}, {3, 1}, {2, 1}};
    design.fields = 3;
    design.field_height = 2;
    design.forget_every = 336;
    compare_life(design, 2, 1030);
}

TEST(states_move_between_the_processor_and_the_device)
{
    bpar_rnn_design design = usual_design();
    design.fields = 2;
    design.series = 3;
    design.keeps_all_synapses = true;
    Pair old = pair_of(design, 3), pair = pair_of(design, 4);
    compare_ticks(&old, 15, true);
    g_autoptr(GBytes) from_cpu = bpar_rnn_save(old.cpu, NULL);
    g_autoptr(GBytes) from_device = bpar_rnn_save(old.device, NULL);
    assert_true(bpar_rnn_restore(pair.cpu, from_device, NULL));
    assert_true(bpar_rnn_restore(pair.device, from_cpu, NULL));
    compare_states(&(Pair){.cpu = old.cpu, .device = pair.device});
    compare_ticks(&pair, 9, true);

    // Only the last series is damaged, and none may change.
    g_autoptr(GString) longer =
        g_string_new_len(g_bytes_get_data(from_cpu, NULL), (gssize)g_bytes_get_size(from_cpu));
    g_autoptr(GBytes) damaged = g_bytes_new(longer->str, longer->len + 1);
    assert_false(bpar_rnn_restore(pair.device, damaged, NULL));
    compare_ticks(&pair, 2, true);
    compare_states(&pair);
    pair_clear(&old);
    pair_clear(&pair);
}

TEST(series_do_not_affect_each_other)
{
    enum { SERIES = 5, TICKS = 30 };
    bpar_rnn_design design = usual_design();
    design.series = SERIES;
    Pair pair = pair_of(design, 5);
    int16_t together[SERIES][TICKS][CHANNELS], alone[TICKS][CHANNELS];
    g_autofree int16_t *codes = codes_new(&pair, SERIES * TICKS);
    assert_true(
        bpar_rnn_learn(pair.device, &(bpar_rnn_ticks){TICKS, codes, **together, NULL}, NULL));
    for (int i = 0; i < SERIES; i++) {
        g_autoptr(bpar_rnn) lone = network_on(BPAR_CPU, usual_design());
        bpar_rnn_ticks ticks = {TICKS, codes + i * TICKS * INPUTS, *alone, NULL};
        assert_true(bpar_rnn_learn(lone, &ticks, NULL));
        assert_memory_equal(together[i], alone, sizeof alone);
    }
    pair_clear(&pair);
}

TEST(a_device_that_the_last_rank_lacks_fails_all)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *index = g_strdup(g_getenv("BPAR_DEVICE_INDEX"));
    bpar_rnn_design design = usual_design();
    design.device = device;
    if (team_rank() == team_size() - 1)
        g_setenv("BPAR_DEVICE_INDEX", "999", true);
    assert_null(bpar_rnn_new(&design, &error));
    assert_true(g_str_has_prefix(error->message, "BPAR_DEVICE_INDEX is 999"));
    g_setenv("BPAR_DEVICE_INDEX", index ? index : "", true);
}

int main(int count, char **words)
{
    const struct CMUnitTest small[] = {cmocka_unit_test(random_designs_agree),
                                       cmocka_unit_test(crowded_networks_agree)};
    const struct CMUnitTest tests[] = {
        small[0],
        small[1],
        cmocka_unit_test(ticks_that_nobody_waits_for_keep_their_order),
        cmocka_unit_test(the_papers_largest_network_agrees),
        cmocka_unit_test(a_call_may_be_longer_than_a_launch),
        cmocka_unit_test(states_move_between_the_processor_and_the_device),
        cmocka_unit_test(series_do_not_affect_each_other),
        cmocka_unit_test(a_device_that_the_last_rank_lacks_fails_all),
    };
    int status = take_arguments(count, words);
    return status ? status : is_small ? RUN_ON_TEAM(small) : RUN_ON_TEAM(tests);
}
