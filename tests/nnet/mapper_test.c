#include "common/memory.h"
#include "mapping/mapper.h"
#include "mapping/metrics.h"
#include "random_network.h"
#include "readers/read.h"

static Metrics map_and_measure(const Network *network, MapperOptions options)
{
    g_autoptr(Mapping) mapping = map_network(network, &options);
    for (int neuron = 0; neuron < network->neuron_count; neuron++)
        assert_true(mapping->owners[neuron] < options.parts);
    return metrics_of(network, mapping);
}

TEST(the_papers_example)
{
    g_autoptr(Network) network = read_layer_sizes("3,4,3", NULL);
    Mapping published = {4, (Part[]){0, 1, 2, 0, 1, 2, 3, 0, 1, 2}};
    Metrics both[] = {metrics_of(network, &published),
                      map_and_measure(network, mapper_defaults(4))};
    for (int i = 0; i < 2; i++) {
        assert_float_equal(both[i].gamma[TOPOLOGY_BROADCAST], 0.75, 1e-6);
        assert_float_equal(both[i].k_all, 1.0 / 3, 1e-6);
        assert_int_equal(both[i].values_sent[TOPOLOGY_BROADCAST], 3 * 3 + 3 * 2 + 3);
    }
}

TEST(routes_count_hops)
{
    Routes ring = routes_of(TOPOLOGY_RING, 16), mesh = routes_of(TOPOLOGY_MESH, 16);
    assert_int_equal(route_cost(&ring, 1, 14), 3);
    assert_int_equal(route_cost(&ring, 1, 9), 8);
    assert_int_equal(route_cost(&mesh, 0, 15), 6);
    assert_int_equal(route_cost(&mesh, 3, 4), 4);
}

// The definitions, a connection at a time.
static void assert_metrics(const Network *network, const Mapping *mapping, Topology topology)
{
    int parts = mapping->parts;
    Routes routes = routes_of(topology, parts);
    g_autofree bool *is_sent = ZEROED_NEW(bool, (long)network->neuron_count *parts);
    double cost = 0, k_all = 0;
    long values = 0;
    for (int index = 0; index < network_layer_count(network); index++) {
        const Layer *layer = network_layer(network, index);
        g_autofree double *loads = ZEROED_NEW(double, parts);
        double total = 0;
        for (int i = 0; i < layer->count; i++) {
            Connections row = layer_connections(layer, i);
            int to = mapping->owners[layer->first + i];
            loads[to] += row.count + 1;
            total += row.count + 1;
            for (int k = 0; k < row.count; k++) {
                long source = source_neuron(row.sources[k]);
                int hops = route_cost(&routes, mapping->owners[source], to);
                cost += hops;
                values += is_sent[source * parts + to] ? 0 : hops;
                is_sent[source * parts + to] = true;
            }
        }
        for (int part = 0; part < parts; part++)
            k_all += fabs(loads[part] - total / parts) / total / network_step_count(network);
    }
    Metrics metrics = metrics_of(network, mapping);
    assert_float_equal(metrics.gamma[topology] * network_connection_count(network), cost, 0.01);
    assert_float_equal(metrics.k_all, k_all, 1e-6);
    assert_int_equal(metrics.values_sent[topology], values);
    assert_true(metrics.k_all >= metrics.k_all_bound - 1e-9);
}

TEST(metrics_follow_their_definitions)
{
    Random random = {1};
    for (int trial = 0; trial < 60; trial++) {
        g_autoptr(Network) network = random_network(&random, (Recipe){5, 40, trial % 2, false});
        int parts = (int)random_between(&random, 1, trial % 4 ? 9 : 150);
        g_autoptr(Mapping) mapping = random_mapping(&random, network, parts);
        assert_metrics(network, mapping, trial % TOPOLOGY_COUNT);
    }
}

TEST(any_network_is_balanced_at_least_as_well_as_by_round_robin)
{
    Random random = {2};
    for (int trial = 0; trial < 24; trial++) {
        g_autoptr(Network) network = random_network(&random, (Recipe){4, 80, trial % 2, false});
        MapperOptions options = mapper_defaults((int)random_between(&random, 1, 20));
        options.topology = trial % TOPOLOGY_COUNT;
        options.effort = trial % 4;
        g_autoptr(Mapping) dealt = mapping_round_robin(network, options.parts);
        assert_true(map_and_measure(network, options).k_all <=
                    metrics_of(network, dealt).k_all + options.imbalance);
    }
}

enum { WIDTH = 256, DEPTH = 8, COLUMNS = 8 };

// Columns that run through all layers, with the neurons in random order. One connection in
// `stray` goes to a neighbouring column. With `twins`, a column's neurons all read the same.
static Network *planted_network(Random *random, int stray, bool twins)
{
    enum { SIZE = WIDTH / COLUMNS, MOST_FAN_IN = 24 };
    Network *network = network_new(WIDTH);
    for (long depth = 1, old = 1; depth <= DEPTH; depth++) {
        int before = network_last_layer(network)->first;
        long shuffle = 2 * random_between(random, 1, WIDTH) + 1;
        Layer *layer = network_add_layer(network, WIDTH);
        layer_make_sparse(layer, (long)WIDTH * SIZE);
        long position[WIDTH];
        for (long i = 0; i < WIDTH; i++)
            position[i * shuffle % WIDTH] = i;
        for (long i = 0, next = 0; i < WIDTH; layer->starts[++i] = next)
            for (long k = twins ? SIZE : random_between(random, 4, MOST_FAN_IN); k > 0; k--) {
                long column = position[i] / SIZE + (stray && random_between(random, 1, stray) == 1);
                long member = twins ? k - 1 : random_between(random, 0, SIZE - 1);
                layer->sources[next++] = before + (int)((column * SIZE + member) * old % WIDTH);
            }
        old = shuffle;
    }
    return network;
}

TEST(hidden_columns_are_found)
{
    Random random = {3};
    g_autoptr(Network) exact = planted_network(&random, 0, true);
    Metrics metrics = map_and_measure(exact, mapper_defaults(4));
    assert_true(metrics.gamma[TOPOLOGY_BROADCAST] == 0 && metrics.k_all == 0);
    g_autoptr(Network) noisy = planted_network(&random, 10, false);
    for (int parts = 2; parts <= COLUMNS; parts *= 2) {
        metrics = map_and_measure(noisy, mapper_defaults(parts));
        assert_true(metrics.gamma[TOPOLOGY_BROADCAST] < 0.16);
        assert_true(metrics.k_all <= 0.03);
    }
}

TEST(refinement_and_the_chosen_costs_count)
{
    Random random = {4};
    g_autoptr(Network) network = planted_network(&random, 3, false);
    MapperOptions plain = mapper_defaults(16), unrefined = plain, ring = plain;
    unrefined.effort = 0;
    ring.topology = TOPOLOGY_RING;
    Metrics metrics = map_and_measure(network, plain);
    assert_true(metrics.gamma[TOPOLOGY_BROADCAST] <
                map_and_measure(network, unrefined).gamma[TOPOLOGY_BROADCAST]);
    assert_true(map_and_measure(network, ring).gamma[TOPOLOGY_RING] <
                0.8 * metrics.gamma[TOPOLOGY_RING]);
}

TEST(a_heavy_neuron_sets_the_bound_and_no_more)
{
    g_autoptr(Network) network = network_new(WIDTH);
    Layer *layer = network_add_layer(network, 64);
    layer_make_sparse(layer, WIDTH + 63);
    for (int i = 0; i < 64; i++)
        layer->starts[i + 1] = WIDTH + i;
    for (int k = 0; k < WIDTH + 63; k++)
        layer->sources[k] = k % WIDTH;
    Metrics metrics = map_and_measure(network, mapper_defaults(8));
    assert_float_equal(metrics.k_all_bound, (257 - 383 / 8.0) / 383, 1e-6);
    assert_true(metrics.k_all <= metrics.k_all_bound + 0.015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_example),
        cmocka_unit_test(routes_count_hops),
        cmocka_unit_test(metrics_follow_their_definitions),
        cmocka_unit_test(any_network_is_balanced_at_least_as_well_as_by_round_robin),
        cmocka_unit_test(hidden_columns_are_found),
        cmocka_unit_test(refinement_and_the_chosen_costs_count),
        cmocka_unit_test(a_heavy_neuron_sets_the_bound_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
