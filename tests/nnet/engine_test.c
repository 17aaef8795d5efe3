// Random networks under random mappings and batch sizes, against a plain loop in doubles. Rank 0
// runs the tests, and the others serve its engines.
#include "common/memory.h"
#include "common/team.h"
#include "engine/cutter.h"
#include "engine/engine.h"
#include "engine/strategy.h"
#include "random_network.h"
#include "readers/read.h"
#include "tokens/token_engine.h"

#include <stdlib.h>
#include <string.h>

typedef enum { NO_MORE, MAPPED, TOKENS } Service;

static Service ask_for(Service service)
{
    team_share(&service, sizeof service);
    return service;
}

// `values` is indexed by source, so its negative half holds the cycle before.
static void run_plainly(const Network *network, const float *inputs, double *values)
{
    for (int i = 0; i < network->neuron_count; i++)
        values[~i] = values[i];
    for (int i = 0; i < network->input_count; i++)
        values[i] = inputs[i];
    for (int index = 1; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        for (int i = 0; i < layer->count; i++) {
            Connections row = layer_connections(layer, i);
            double sum = 0;
            for (int k = 0; k < row.count; k++)
                sum += row.weights[k] * values[row.sources[k]];
            sum += layer->skips_zero_sums && sum == 0 ? 0 : layer->bias[i];
            values[layer->first + i] = activation_apply(&layer->activation, sum);
        }
    }
}

// Rows differ in size, so that some die soon, some late and some never.
static Rows random_rows(Random *random, long count, int width)
{
    Rows rows = {.count = count,
                 .width = width,
                 .values = ZEROED_NEW(float, count *width),
                 .starts = ZEROED_NEW(long, count + 1),
                 .columns = ZEROED_NEW(int, count *width)};
    for (long row = 0, next = 0; row < count; rows.starts[++row] = next) {
        float size = powf(random_float(random, 0, 1), 4);
        for (int column = 0; column < width; column++)
            if (random_between(random, 0, 2)) {
                rows.columns[next] = column;
                rows.values[next++] = random_float(random, -size / 4, size);
            }
    }
    if (random_between(random, 0, 1))
        rows_make_dense(&rows);
    return rows;
}

static void assert_batch(const Network *network, const Rows *rows, const Results *results,
                         double *values)
{
    for (long row = 0; row < rows->count; row++) {
        g_autofree float *inputs = ZEROED_NEW(float, rows->width);
        rows_scatter(rows, row, inputs, 1);
        run_plainly(network, inputs, values);
        const float *outputs = results_row(results, row);
        for (int i = 0; i < network->output_count; i++) {
            double expected = values[network->outputs[i]], found = outputs ? outputs[i] : 0;
            if (!(fabs(found - expected) <= 2e-5 * (1 + fabs(expected))))
                fail_msg("row %ld, output %d is %g, not %g", row, i, found, expected);
        }
    }
}

// Returns how many samples were dropped.
static long check_network(Random *random, const Network *network, int trial)
{
    static const char *const sets[] = {"portable", "avx2", "avx512"};
    static const long batches[] = {1, 2, 7, 40, 64, 150, 1100};
    long batch = batches[random_between(random, 0, network->neuron_count < 100 ? 6 : 5)],
         dropped = 0;
    g_auto(Rows) inputs =
        random_rows(random, batch + random_between(random, 0, 9), network->input_count);
    g_autoptr(Mapping) mapping = trial % 2 ? random_mapping(random, network, team_size()) : NULL;
    g_autofree double *values = ZEROED_NEW(double, 2L * network->neuron_count);
    setenv("BPAR_NNET_KERNELS", sets[trial % 3], true);
    ask_for(MAPPED);
    g_autoptr(Engine) engine = engine_new(network, mapping, batch);
    for (long first = 0; first < inputs.count; first += batch) {
        Rows rows = rows_slice(&inputs, first, MIN(batch, inputs.count - first));
        const Results *results = engine_run(engine, &rows);
        assert_batch(network, &rows, results, values + network->neuron_count);
        dropped += rows.count - results->stored;
    }
    return dropped;
}

static long check_recipe(Recipe recipe, int trials)
{
    Random random = {(uint64_t)team_size()};
    long dropped = 0;
    for (int trial = 0; trial < trials; trial++) {
        g_autoptr(Network) network = random_network(&random, recipe);
        dropped += check_network(&random, network, trial);
    }
    return dropped;
}

TEST(layers_with_skip_connections)
{
    check_recipe((Recipe){5, 30, false, false}, 24);
    check_recipe((Recipe){3, 200, false, false}, 12);
}

// Each width has enough siblings to skip, and the last makes sums that pause.
TEST(wide_layers_skip_silent_sources)
{
    Random random = {(uint64_t)team_size()};
    g_autoptr(Network) network = read_layer_sizes("40,500,1100,300", NULL);
    for (int index = 1; index < network_layer_count(network); index++) {
        Layer *layer = network_layer(network, index);
        layer->activation = activation_clip(0, INFINITY);
        layer->weights = ALIGNED_NEW(float, layer_connection_count(layer));
        for (long k = 0; k < layer_connection_count(layer); k++)
            layer->weights[k] = random_float(&random, -0.1f, 0.1f);
        for (int i = 0; i < layer->count; i++)
            layer->bias[i] = random_float(&random, -0.3f, 0.3f);
    }
    network_output_last_layer(network);
    for (int trial = 1; trial < 9; trial++)
        check_network(&random, network, trial);
}

TEST(feedback_is_read_a_cycle_later)
{
    check_recipe((Recipe){3, 60, true, false}, 12);
}

TEST(dropping_dead_samples_changes_nothing)
{
    assert_true(check_recipe((Recipe){14, 24, false, true}, 24) > 100);
}

TEST(tokens_give_the_same)
{
    static const Recipe recipes[] = {
        {30, 12, false, false}, {30, 12, true, false}, {5, 20, false, true}};
    Random random = {(uint64_t)team_size()};
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        g_autoptr(Network) network = random_network(&random, recipes[i]);
        g_autoptr(Mapping) mapping = random_mapping(&random, network, team_size());
        g_autofree double *values = ZEROED_NEW(double, 2L * network->neuron_count);
        ask_for(TOKENS);
        g_autoptr(TokenEngine) engine = token_engine_new(network, mapping, NULL);
        assert_non_null(engine);
        for (int run = 0; run < 2; run++) {
            g_auto(Rows) rows = random_rows(&random, 6, network->input_count);
            const Results *results = token_engine_run(engine, &rows, NULL);
            assert_non_null(results);
            assert_batch(network, &rows, results, values + network->neuron_count);
        }
    }
}

static long weights_in(const Shard *shard)
{
    long count = 0;
    for (int i = 0; i < shard->stage_count; i++)
        count += shard->stages[i].weight_count;
    return count;
}

TEST(a_shard_holds_only_its_own_weights)
{
    Random random = {1};
    g_autoptr(Network) network = random_network(&random, (Recipe){6, 100, false, false});
    g_autoptr(Mapping) mapping = random_mapping(&random, network, 4);
    g_autoptr(Cutter) cutter = cutter_new(network, mapping);
    long total = 0;
    for (int part = 0; part < 4; part++) {
        g_autoptr(Shard) shard = cutter_shard(cutter, part, kernels_at(0), MOST_LANES);
        total += weights_in(shard);
    }
    assert_int_equal(total, network_connection_count(network));
}

TEST(samples_are_split_where_they_fit_and_are_many)
{
    g_autoptr(Network) large = read_layer_sizes("2000,2000,2000", NULL);
    g_autoptr(Network) small = read_layer_sizes("20,20,20", NULL);
    assert_false(strategy_choose(large, 1000, 1000, 4, 1L << 30).splits_neurons);
    assert_true(strategy_choose(large, 1000, 1000, 4, 1L << 20).splits_neurons);
    assert_true(strategy_choose(large, 1000, 1, 4, 1L << 30).splits_neurons);
    assert_false(strategy_choose(large, 1, 1, 4, 1L << 30).splits_neurons);
    assert_false(strategy_choose(small, 1000, 1, 4, 1L << 30).splits_neurons);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_with_skip_connections),
        cmocka_unit_test(wide_layers_skip_silent_sources),
        cmocka_unit_test(feedback_is_read_a_cycle_later),
        cmocka_unit_test(dropping_dead_samples_changes_nothing),
        cmocka_unit_test(tokens_give_the_same),
        cmocka_unit_test(a_shard_holds_only_its_own_weights),
        cmocka_unit_test(samples_are_split_where_they_fit_and_are_many),
    };
    // A test that went on after a failure would leave the others waiting.
    setenv("CMOCKA_TEST_ABORT", "1", true);
    team_start();
    int failures = team_rank() == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
    for (Service service; (service = ask_for(NO_MORE)) != NO_MORE;)
        (service == MAPPED ? engine_serve : token_engine_serve)();
    team_stop();
    return failures;
}
