// The library's interface, on any number of ranks.
#include "support/ranks.h"

#include "buran.h"

#include <bpar/bpar.h>

#include <math.h>
#include <string.h>

enum { MOST_LAYERS = 6, WIDEST = 40, SAMPLES = 9 };

// Layers, neurons and samples are counted from 1.
typedef struct {
    int layers, sizes[MOST_LAYERS + 2];
    double weights[MOST_LAYERS + 1][WIDEST + 1][WIDEST + 1], biases[MOST_LAYERS + 1][WIDEST + 1];
    double signals[SAMPLES + 1][MOST_LAYERS + 1][WIDEST + 1];
} Network;

static BuranProgram *compile(const char *text)
{
    g_autoptr(GError) error = NULL;
    BuranProgram *program = buran_compile("test.dfl", text, NULL, &error);
    if (!program)
        fail_msg("%s", error->message);
    return program;
}

static BuranTarget target(const BuranProgram *program, const char *text)
{
    BuranTarget found;
    assert_true(buran_find_target(program, text, &found, NULL));
    return found;
}

static double draw(Random *random)
{
    return (double)random_between(random, -1000000, 1000000) / 3e6;
}

static void draw_network(Network *network, Random *random)
{
    *network = (Network){.layers = (int)random_between(random, 2, MOST_LAYERS)};
    for (int l = 1; l <= network->layers; l++) {
        network->sizes[l] = (int)random_between(random, 1, WIDEST);
        for (int j = 1; j <= network->sizes[l]; j++) {
            network->biases[l][j] = draw(random);
            for (int i = 1; i <= network->sizes[l - 1]; i++)
                network->weights[l][j][i] = draw(random);
        }
    }
}

static void plain_loop(Network *network, int d, Random *random)
{
    for (int i = 1; i <= network->sizes[1]; i++)
        network->signals[d][1][i] = draw(random);
    for (int l = 2; l <= network->layers; l++)
        for (int j = 1; j <= network->sizes[l]; j++) {
            double total = network->biases[l][j];
            for (int i = 1; i <= network->sizes[l - 1]; i++)
                total += network->weights[l][j][i] * network->signals[d][l - 1][i];
            network->signals[d][l][j] = fmax(total, 0);
        }
}

static GArray *tokens_of(const Network *network, const BuranProgram *program)
{
    const int *size = network->sizes;
    GArray *tokens = g_array_new(false, false, sizeof(BuranToken));
    BuranTarget signal = target(program, "Multiply.signal");
    BuranTarget weight = target(program, "Multiply.weight");
    BuranTarget bias = target(program, "<fsum> Activate");
#define ADD(...) g_array_append_vals(tokens, &(BuranToken){__VA_ARGS__}, 1)
    for (int d = 1; d <= SAMPLES; d++)
        for (int i = 1; i <= size[1]; i++)
            ADD(signal, {d, 0, 2, 0, i}, 0, size[2], {network->signals[d][1][i]});
    for (int l = 2; l <= network->layers; l++)
        for (int j = 1; j <= size[l]; j++) {
            for (int i = 1; i <= size[l - 1]; i++)
                ADD(weight, {0, size[l + 1], l, j, i}, 1 | 2 | 8, BURAN_INFINITE,
                    {network->weights[l][j][i]});
            for (int d = 1; d <= SAMPLES; d++)
                ADD(bias, {d, 0, l, 0, j}, 2, size[l - 1], {network->biases[l][j]});
        }
#undef ADD
    return tokens;
}

// In a random order, each from a random rank.
static void feed_shuffled(BuranMachine *machine, GArray *tokens, Random *random)
{
    while (tokens->len) {
        guint chosen = random_between(random, 0, tokens->len - 1);
        if (random_between(random, 0, bpar_ranks() - 1) == bpar_rank())
            assert_true(buran_send(machine, &g_array_index(tokens, BuranToken, chosen)));
        g_array_remove_index_fast(tokens, chosen);
    }
}

static void check_outputs(BuranMachine *machine, const Network *network)
{
    int last = network->layers;
    BuranResult result;
    for (int d = 1; bpar_rank() == 0 && d <= SAMPLES; d++)
        for (int j = 1; j <= network->sizes[last]; j++) {
            assert_true(buran_next_result(machine, &result));
            assert_true(result.is_real && result.field_count == 5);
            assert_memory_equal(result.fields, ((int64_t[]){d, 0, last, 0, j}),
                                5 * sizeof(int64_t));
            assert_true(fabs(result.real - network->signals[d][last][j]) <= 1e-12);
        }
    assert_false(buran_next_result(machine, &result));
}

static void try_networks(const char *text, long window, int count)
{
    static Network network;
    Random random = {window};
    g_autoptr(BuranProgram) program = compile(text);
    for (int i = 0; i < count; i++) {
        draw_network(&network, &random);
        for (int d = 1; d <= SAMPLES; d++)
            plain_loop(&network, d, &random);
        g_autoptr(GArray) tokens = tokens_of(&network, program);
        g_autoptr(BuranMachine) machine = buran_machine_new(program, window);
        feed_shuffled(machine, tokens, &random);
        assert_true(buran_run(machine, NULL));
        assert_null(buran_unmatched(machine));
        check_outputs(machine, &network);
    }
}

static GString *perceptron(void)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(SAMPLE_FOLDER "/perceptron.dfl", &text, NULL, NULL));
    return g_string_new(text);
}

TEST(the_papers_program_computes_any_perceptron)
{
    g_autoptr(GString) text = perceptron();
    try_networks(text->str, 0, 20);
}

// The second has every weight copied to every rank. The last holds back tokens that nodes send.
TEST(distributions_and_priorities_change_no_result)
{
    const char *const clauses[] = {
        "distribute ZIP(layer: 1, input: 3); priority sample;",
        "distribute FLD(sample: 2);",
        "distribute STD(input); priority layer;",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) {
        g_autoptr(GString) text = perceptron();
        assert_int_equal(g_string_replace(text, "distribute STD(layer, input);", clauses[i], 1), 1);
        try_networks(text->str, 1 + (long)i % 2, 3);
    }
}

static const char pairs[] = "module M; type K = (k: byte); distribute STD(k);\n"
                            "node Pair(a, b: integer): K; begin\n"
                            "  send a div b to host; end;\n"
                            "node Spin(x: integer): K; begin send x to Spin; end; endmod.";

static bool send_from_last(BuranMachine *machine, BuranTarget to, int64_t k, int64_t value)
{
    return bpar_rank() < bpar_ranks() - 1 ||
           buran_send(machine, &(BuranToken){to, {k}, .multiplicity = 1, .integer = value});
}

TEST(stored_tokens_wait_for_the_next_run)
{
    g_autoptr(BuranProgram) program = compile(pairs);
    g_autoptr(BuranMachine) machine = buran_machine_new(program, 0);
    for (int k = 0; k < 30; k++)
        assert_true(send_from_last(machine, target(program, "Pair.a"), k, 100L * k));
    for (int k = 29; k > 26; k--) {
        BuranResult result;
        assert_true(send_from_last(machine, target(program, "Pair.b"), k, 4));
        assert_true(buran_run(machine, NULL));
        assert_true(bpar_rank() ||
                    (buran_next_result(machine, &result) && result.integer == 25L * k));
        assert_false(buran_next_result(machine, &result));
    }
    g_autofree char *report = buran_unmatched(machine);
    assert_true(g_str_has_prefix(report, "27 tokens were left unmatched:\n"
                                         "  Pair.a {0}: multiplicity 1 left\n  Pair.a {1}: "));
    assert_true(g_str_has_suffix(report, "Pair.a {19}: multiplicity 1 left\n  and 7 more"));
}

static void assert_run_fails(BuranMachine *machine, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_false(buran_run(machine, &error));
    assert_string_equal(error->message, message);
}

TEST(an_error_on_one_rank_ends_the_run_on_all)
{
    g_autoptr(BuranProgram) program = compile(pairs);
    g_autoptr(BuranMachine) machine = buran_machine_new(program, 0);
    if (bpar_ranks() > 1) // rank 0 would go on for ever
        send_from_last(machine, target(program, "Spin"), 0, 0);
    send_from_last(machine, target(program, "Pair.a"), 1, 1);
    send_from_last(machine, target(program, "Pair.b"), 1, 0);
    assert_run_fails(machine, "test.dfl:3:10: 'div' by zero, or of the lowest integer by -1");

    g_autoptr(BuranMachine) second = buran_machine_new(program, 0);
    bool sent = send_from_last(second, target(program, "Pair.a"), 256, 1);
    assert_true(sent == (bpar_rank() < bpar_ranks() - 1));
    assert_run_fails(second,
                     "test.dfl:2:6: 256 is too large for the field 'k', which holds 0 to 255");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_program_computes_any_perceptron),
        cmocka_unit_test(distributions_and_priorities_change_no_result),
        cmocka_unit_test(stored_tokens_wait_for_the_next_run),
        cmocka_unit_test(an_error_on_one_rank_ends_the_run_on_all),
    };
    return RUN_ON_RANKS(tests);
}
