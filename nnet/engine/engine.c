#include "engine/engine.h"

#include "common/memory.h"
#include "common/progress.h"
#include "common/team.h"
#include "engine/cutter.h"
#include "engine/runner.h"

#include <bpar/bpar.h>

enum {
    MOST_SINGLE_SAMPLES = 3,  // more are faster in the lanes of one tile
    MOST_DROPPING_TILES = 16, // enough for the few samples that live to fill a vector
    MOST_TILE_FLOATS = 1 << 25,
    CONNECTIONS_FOR_A_VALUE = 10, // can be computed while one is sent
};

// What rank 0 decides for all.
typedef struct {
    RunnerShape shape;
    int kernels_level;
    int sample_ranks; // 1 if the neurons are split
    int input_count, output_count;
    long batch;
    double transfer_ratio; // the time to send a sample, over the time to run it; at most 1
} Setup;

// Announces a run; a count of -1 ends the engine.
typedef struct {
    long count;
    long head_start; // the rows that rank 0 runs while the others' are on their way
    long offset;     // of the rows in the source, if every rank has that; or else SENT
    bool is_sparse;
    bool offers_source; // in place of a run
} Order;

enum { SENT = -1 };

struct Engine {
    Setup setup;
    Runner *runner; // NULL on a rank that has no work
    Results results;
    bpar_exchange *starts, *entries; // of the samples that rank 0 hands out
    GBytes *source;                  // the last that was offered
    bool all_have_source;
};

// ---- Starting ----

int engine_sample_ranks(const Network *network, long batch)
{
    return network->has_feedback ? 1 : (int)MIN(batch, team_size());
}

static int widest_layer(const Network *network)
{
    int widest = 1;
    for (int index = 0; index < network_layer_count(network); index++)
        widest = MAX(widest, network_layer(network, index)->count);
    return widest;
}

static RunnerShape choose_shape(const Network *network, const Cutter *cutter, bool is_split,
                                long samples)
{
    RunnerShape shape = {.lanes = 1, .tiles = 1, .is_split = is_split};
    if (network->has_feedback)
        return shape;
    if (samples > MOST_SINGLE_SAMPLES)
        shape.lanes = (int)MIN(round_up(samples, LANE_UNIT), MOST_LANES);
    long wanted = cutter_drops_samples(cutter) ? MOST_DROPPING_TILES : is_split ? 2 : 1;
    long room = MOST_TILE_FLOATS / ((long)widest_layer(network) * shape.lanes);
    shape.tiles = (int)MIN(MIN(wanted, MAX(room, 2)), divide_up(samples, shape.lanes));
    return shape;
}

// Weights are packed for one set of kernels, so all ranks use the best that they all have.
static int common_kernels_level(void)
{
    int level = kernels_level();
    if (team_size() > 1)
        bpar_all_reduce(&level, 1, BPAR_INT32, BPAR_MIN);
    return level;
}

static long share_of(const Setup *setup, long count)
{
    return divide_up(count, setup->sample_ranks);
}

static Engine *start(const Setup *setup, Shard *shard)
{
    Engine *engine = g_new0(Engine, 1);
    engine->setup = *setup;
    if (!shard)
        return engine;
    engine->runner = runner_new(shard, kernels_at(setup->kernels_level), setup->shape);
    engine->results = results_new(team_rank() == 0 ? setup->batch : share_of(setup, setup->batch),
                                  shard->output_slots->len ? setup->output_count : 0);
    engine->starts = bpar_exchange_new();
    engine->entries = bpar_exchange_new();
    return engine;
}

static bool all_share_samples(const Setup *setup)
{
    return setup->sample_ranks == team_size() && team_size() > 1;
}

static Shard *hand_out_shards(const Cutter *cutter, const Setup *setup)
{
    const Kernels *kernels = kernels_at(setup->kernels_level);
    for (int peer = 1; setup->shape.is_split && peer < team_size(); peer++) {
        g_autoptr(Shard) shard = cutter_shard(cutter, peer, kernels, setup->shape.lanes);
        shard_send(shard, peer);
        progress_show("sending weights", peer, team_size());
    }
    Shard *own = cutter_shard(cutter, 0, kernels, setup->shape.lanes);
    if (all_share_samples(setup))
        return shard_broadcast(own);
    for (int peer = 1; peer < setup->sample_ranks; peer++)
        shard_send(own, peer);
    return own;
}

Engine *engine_new(const Network *network, const Mapping *mapping, long batch)
{
    bool is_split = mapping && mapping->parts > 1;
    g_autoptr(Cutter) cutter = cutter_new(network, mapping);
    Setup setup = {.kernels_level = common_kernels_level(),
                   .sample_ranks = is_split ? 1 : engine_sample_ranks(network, batch),
                   .input_count = network->input_count,
                   .output_count = network->output_count,
                   .batch = batch};
    long sending = (long)CONNECTIONS_FOR_A_VALUE * network->input_count;
    setup.transfer_ratio =
        (double)sending / (double)MAX(network_connection_count(network), sending + 1);
    setup.shape = choose_shape(network, cutter, is_split, share_of(&setup, batch));
    team_share(&setup, sizeof setup);
    return start(&setup, hand_out_shards(cutter, &setup));
}

void engine_free(Engine *engine)
{
    if (team_rank() == 0)
        team_share(&(Order){.count = -1}, sizeof(Order));
    g_clear_pointer(&engine->runner, runner_free);
    results_clear(&engine->results);
    bpar_exchange_free(engine->starts);
    bpar_exchange_free(engine->entries);
    g_bytes_unref(engine->source);
    g_free(engine);
}

// ---- Sharing out samples ----

typedef struct {
    long first, count;
} Share;

static Share share_for(const Setup *setup, Order order, int rank)
{
    long size = share_of(setup, order.count - order.head_start);
    long first = MIN(order.head_start + rank * size, order.count);
    return (Share){first, MIN(size, order.count - first)};
}

typedef void Posting(bpar_exchange *exchange, int peer, const bpar_piece *piece);

static void post_starts(Posting *post, const Engine *engine, int peer, const Rows *rows)
{
    if (rows->starts)
        post(engine->starts, peer,
             &(bpar_piece){.address = rows->starts,
                           .bytes = (rows->count + 1) * (long)sizeof(long)});
}

static void post_entries(Posting *post, const Engine *engine, int peer, const Rows *rows)
{
    long first = rows->starts ? rows->starts[0] : 0;
    long count = rows->starts ? rows->starts[rows->count] - first : rows->count * rows->width;
    long bytes = count * (long)sizeof(float);
    if (count > 0)
        post(engine->entries, peer, &(bpar_piece){.address = rows->values + first, .bytes = bytes});
    if (count > 0 && rows->starts)
        post(engine->entries, peer,
             &(bpar_piece){.address = rows->columns + first, .bytes = bytes});
}

static void begin_handing_out(const Engine *engine, const Rows *inputs, Order order)
{
    bpar_exchange_clear(engine->starts);
    bpar_exchange_clear(engine->entries);
    for (int peer = 1; peer < engine->setup.sample_ranks; peer++) {
        Share share = share_for(&engine->setup, order, peer);
        Rows rows = rows_slice(inputs, share.first, share.count);
        if (share.count == 0)
            break;
        post_starts(bpar_exchange_send, engine, peer, &rows);
        post_entries(bpar_exchange_send, engine, peer, &rows);
    }
    bpar_exchange_begin(engine->starts);
    bpar_exchange_begin(engine->entries);
}

// Grows the rows' arrays as needed. `capacity` is that of the entries.
static void receive_rows(const Engine *engine, Rows *rows, long *capacity)
{
    long count = rows->count * rows->width;
    bpar_exchange_clear(engine->starts);
    bpar_exchange_clear(engine->entries);
    post_starts(bpar_exchange_receive, engine, 0, rows);
    bpar_exchange_run(engine->starts);
    for (long i = rows->count; rows->starts && i >= 0; i--)
        rows->starts[i] -= rows->starts[0];
    if (rows->starts)
        count = rows->starts[rows->count];
    if (count > *capacity) {
        g_free(rows->values);
        g_free(rows->columns);
        rows->values = ALIGNED_NEW(float, count);
        rows->columns = ALIGNED_NEW(int, count);
        *capacity = count;
    }
    post_entries(bpar_exchange_receive, engine, 0, rows);
    bpar_exchange_run(engine->entries);
}

// Collective. Rank 0 gives the source. Only on one host is a name sure to mean the same file.
static void offer_source(Engine *engine, const Source *source)
{
    SourceName name = source ? source->name : (SourceName){0};
    team_share(&name, sizeof name);
    g_clear_pointer(&engine->source, g_bytes_unref);
    if (source)
        engine->source = g_bytes_ref(source->bytes);
    else if (team_host_size() == team_size())
        engine->source = source_open(&name);
    int has_source = engine->source != NULL;
    bpar_all_reduce(&has_source, 1, BPAR_INT32, BPAR_MIN);
    engine->all_have_source = has_source;
}

static long find_in_source(Engine *engine, const Rows *inputs)
{
    if (!inputs->source)
        return SENT;
    if (inputs->source->bytes != engine->source) {
        team_share(&(Order){.offers_source = true}, sizeof(Order));
        offer_source(engine, inputs->source);
    }
    const char *start = g_bytes_get_data(engine->source, NULL);
    return engine->all_have_source ? (const char *)inputs->values - start : SENT;
}

static Rows rows_in_source(const Engine *engine, Order order, Share share)
{
    const char *start = g_bytes_get_data(engine->source, NULL);
    Rows all = {.width = engine->setup.input_count, .values = (void *)(start + order.offset)};
    return rows_slice(&all, share.first, share.count);
}

static long stored_bytes(const Results *results, long rows)
{
    return rows * results->width * (long)sizeof(float);
}

static void collect_results(Results *results, int peer, Share share)
{
    int *places = results->places + share.first, stored = 0;
    bpar_receive(peer, places, share.count * (long)sizeof(int));
    for (long i = 0; i < share.count; i++)
        if (places[i] >= 0) {
            places[i] += results->stored;
            stored++;
        }
    bpar_receive(peer, results->values + (long)results->stored * results->width,
                 stored_bytes(results, stored));
    results->stored += stored;
}

// ---- Running ----

static void run_rows(Engine *engine, const Rows *rows, long begin, long end)
{
    if (begin == 0)
        engine->results.stored = 0;
    runner_run(engine->runner, rows, begin, end, &engine->results);
    bpar_counters.iterations += end - begin;
}

// Whole vectors of samples that take about as long as the other ranks' samples take to arrive.
static long head_start(const Setup *setup, const Rows *inputs)
{
    double part = setup->transfer_ratio / (setup->sample_ranks + setup->transfer_ratio);
    return inputs->starts ? 0 : lround((double)inputs->count * part / LANE_UNIT) * LANE_UNIT;
}

static void run_by_samples(Engine *engine, const Rows *inputs)
{
    const Setup *setup = &engine->setup;
    Order order = {.count = inputs->count,
                   .offset = find_in_source(engine, inputs),
                   .is_sparse = inputs->starts != NULL};
    order.head_start = order.offset == SENT ? head_start(setup, inputs) : 0;
    team_share(&order, sizeof order);
    if (order.offset == SENT) {
        begin_handing_out(engine, inputs, order);
        run_rows(engine, inputs, 0, order.head_start);
        bpar_exchange_end(engine->starts);
        bpar_exchange_end(engine->entries);
    }
    Share own = share_for(setup, order, 0);
    run_rows(engine, inputs, own.first, own.first + own.count);
    for (int peer = 1; peer < setup->sample_ranks; peer++) {
        Share share = share_for(setup, order, peer);
        if (share.count > 0)
            collect_results(&engine->results, peer, share);
    }
}

const Results *engine_run(Engine *engine, const Rows *inputs)
{
    if (engine->setup.shape.is_split)
        team_share(&(Order){.count = inputs->count}, sizeof(Order));
    if (engine->setup.sample_ranks > 1)
        run_by_samples(engine, inputs);
    else
        run_rows(engine, inputs, 0, inputs->count);
    return &engine->results;
}

static void run_share(Engine *engine, Rows rows)
{
    run_rows(engine, &rows, 0, rows.count);
    bpar_send(0, engine->results.places, rows.count * (long)sizeof(int));
    bpar_send(0, engine->results.values, stored_bytes(&engine->results, engine->results.stored));
}

static void serve_orders(Engine *engine)
{
    const Setup *setup = &engine->setup;
    g_autofree long *starts = ZEROED_NEW(long, share_of(setup, setup->batch) + 1);
    Rows rows = {.width = setup->input_count};
    long capacity = 0;
    for (Order order; team_share(&order, sizeof order), order.count >= 0;) {
        Share share = share_for(setup, order, team_rank());
        rows.count = share.count;
        rows.starts = order.is_sparse ? starts : NULL;
        if (order.offers_source) {
            offer_source(engine, NULL);
        } else if (setup->shape.is_split) {
            run_rows(engine, NULL, 0, order.count);
        } else if (share.count > 0 && order.offset != SENT) {
            run_share(engine, rows_in_source(engine, order, share));
        } else if (share.count > 0) {
            receive_rows(engine, &rows, &capacity);
            run_share(engine, rows);
        }
    }
    g_free(rows.values);
    g_free(rows.columns);
}

void engine_serve(void)
{
    Setup setup;
    Shard *shard = NULL;
    common_kernels_level();
    team_share(&setup, sizeof setup);
    if (all_share_samples(&setup))
        shard = shard_broadcast(NULL);
    else if (setup.shape.is_split || team_rank() < setup.sample_ranks)
        shard = shard_receive(0);
    g_autoptr(Engine) engine = start(&setup, shard);
    serve_orders(engine);
}
