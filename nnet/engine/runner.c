#include "engine/runner.h"

#include "common/memory.h"
#include "engine/readout.h"

#include <bpar/bpar.h>

#include <stdint.h>
#include <string.h>

enum { TILES_IN_FLIGHT = 2 };

// The transfers that follow one stage of one tile.
typedef struct {
    bpar_exchange *exchange;
    float *outbox;
    bool is_in_flight;
} Channel;

struct Runner {
    Shard *shard;
    const Kernels *kernels;
    RunnerShape shape;
    float *tiles, *scratch;
    long tile_floats;
    Channel channels[TILES_IN_FLIGHT];

    // The round being run. Its live samples fill the first lanes of the first tiles.
    const Rows *inputs;
    bool is_odd_round;
    int live;
    int *samples;      // by lane, over all tiles: the row of the inputs
    uint64_t *nonzero; // by tile: a bit for each lane
};

Runner *runner_new(Shard *shard, const Kernels *kernels, RunnerShape shape)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){.shard = shard,
                       .kernels = kernels,
                       .shape = shape,
                       .scratch = ALIGNED_NEW(float, KERNELS_SCRATCH_FLOATS),
                       .tile_floats = round_up((long)shard->slot_count * shape.lanes, LANE_UNIT),
                       .samples = ZEROED_NEW(int, (long)shape.tiles *shape.lanes),
                       .nonzero = ZEROED_NEW(uint64_t, shape.tiles)};
    runner->tiles = ALIGNED_NEW(float, runner->tile_floats *shape.tiles);
    memset(runner->tiles, 0, sizeof(float) * runner->tile_floats * shape.tiles);
    long most_sent = 0;
    for (int i = 0; i < shard->stage_count; i++)
        most_sent = MAX(most_sent, shard->stages[i].sent_slots->len);
    for (int i = 0; shape.is_split && i < TILES_IN_FLIGHT; i++)
        runner->channels[i] =
            (Channel){bpar_exchange_new(), ALIGNED_NEW(float, most_sent *shape.lanes), false};
    return runner;
}

void runner_free(Runner *runner)
{
    for (int i = 0; runner->shape.is_split && i < TILES_IN_FLIGHT; i++) {
        bpar_exchange_free(runner->channels[i].exchange);
        g_free(runner->channels[i].outbox);
    }
    shard_free(runner->shard);
    g_free(runner->tiles);
    g_free(runner->scratch);
    g_free(runner->samples);
    g_free(runner->nonzero);
    g_free(runner);
}

static float *slot_at(const Runner *runner, int tile, long slot)
{
    return runner->tiles + tile * runner->tile_floats + slot * runner->shape.lanes;
}

static int tiles_in_use(const Runner *runner)
{
    return (int)divide_up(runner->live, runner->shape.lanes);
}

static int lanes_in_use(const Runner *runner, int tile)
{
    return MIN(runner->live - tile * runner->shape.lanes, runner->shape.lanes);
}

// ---- Transfers ----

static void fill_outbox(const Runner *runner, const Stage *stage, int tile, float *outbox)
{
    const int *slots = ARRAY_ITEMS(stage->sent_slots, int);
    const float *values = slot_at(runner, tile, 0);
    long lanes = runner->shape.lanes, count = stage->sent_slots->len;
    if (lanes == 1)
        for (long i = 0; i < count; i++)
            outbox[i] = values[slots[i]];
    else
        for (long i = 0; i < count; i++)
            memcpy(outbox + i * lanes, values + slots[i] * lanes, lanes * sizeof(float));
}

static bpar_piece piece_of(const Runner *runner, float *slots, Route route)
{
    long lanes = runner->shape.lanes;
    return (bpar_piece){.address = slots + route.first * lanes,
                        .bytes = route.count * lanes * (long)sizeof(float)};
}

static void begin_transfers(const Runner *runner, const Stage *stage, int tile, Channel *channel)
{
    if (stage->sends->len + stage->receives->len == 0)
        return;
    fill_outbox(runner, stage, tile, channel->outbox);
    bpar_exchange_clear(channel->exchange);
    for (guint i = 0; i < stage->sends->len; i++) {
        Route route = g_array_index(stage->sends, Route, i);
        bpar_piece piece = piece_of(runner, channel->outbox, route);
        bpar_exchange_send(channel->exchange, route.peer, &piece);
    }
    for (guint i = 0; i < stage->receives->len; i++) {
        Route route = g_array_index(stage->receives, Route, i);
        bpar_piece piece = piece_of(runner, slot_at(runner, tile, 0), route);
        bpar_exchange_receive(channel->exchange, route.peer, &piece);
    }
    bpar_exchange_begin(channel->exchange);
    channel->is_in_flight = true;
}

static void end_transfers(Channel *channel)
{
    if (channel->is_in_flight)
        bpar_exchange_end(channel->exchange);
    channel->is_in_flight = false;
}

// ---- Stages ----

static void load_inputs(const Runner *runner, const Stage *stage, int tile)
{
    int lanes = runner->shape.lanes, used = lanes_in_use(runner, tile);
    Rows rows = rows_slice(runner->inputs, runner->samples[(long)tile * lanes], used);
    float *slots = slot_at(runner, tile, stage->first_slot);
    if (rows.starts || used < lanes)
        memset(slots, 0, sizeof(float) * rows.width * lanes);
    if (rows.starts || lanes == 1)
        for (int lane = 0; lane < used; lane++)
            rows_scatter(&rows, lane, slots + lane, lanes);
    else
        runner->kernels->transpose(slots, lanes, rows.values, rows.width, NULL, used, rows.width);
}

static void compute(const Runner *runner, const Stage *stage, int tile)
{
    runner->kernels->run_stage(stage, &(Tile){.slots = slot_at(runner, tile, 0),
                                              .lanes = runner->shape.lanes,
                                              .used = lanes_in_use(runner, tile),
                                              .scratch = runner->scratch,
                                              .goes_backwards = runner->is_odd_round});
}

// Takes `count` tiles through the stages from `begin` up to `end`, in turns.
static void run_tiles(Runner *runner, int first, int count, int begin, int end)
{
    for (int index = begin; index < end; index++)
        for (int tile = first; tile < first + count; tile++) {
            const Stage *stage = &runner->shard->stages[index];
            Channel *channel = &runner->channels[tile - first];
            end_transfers(channel);
            if (index > 0)
                compute(runner, stage, tile);
            else if (stage->neuron_count > 0)
                load_inputs(runner, stage, tile);
            begin_transfers(runner, stage, tile, channel);
        }
    for (int i = 0; i < count; i++)
        end_transfers(&runner->channels[i]);
}

// ---- Samples that are all zero ----

static bool is_live(const Runner *runner, int position)
{
    return runner->nonzero[position / runner->shape.lanes] >> position % runner->shape.lanes & 1;
}

// Samples that move together lie in the same cache lines, so each slot is visited once for all.
typedef struct {
    int count;
    const float *from[MOST_LANES];
    float *to[MOST_LANES];
} Moves;

static void make_moves(Moves *moves, const Stage *stage, long lanes)
{
    for (long offset = 0; offset < stage->slot_count * lanes; offset += lanes)
        for (int i = 0; i < moves->count; i++)
            moves->to[i][offset] = moves->from[i][offset];
    moves->count = 0;
}

// Fills the gaps among the first `live` positions with samples from the end.
static void close_up(Runner *runner, const Stage *stage, int live)
{
    int lanes = runner->shape.lanes;
    Moves moves = {0};
    for (int gap = 0, last = runner->live; gap < live; gap++) {
        if (is_live(runner, gap))
            continue;
        while (!is_live(runner, --last))
            continue;
        runner->samples[gap] = runner->samples[last];
        moves.from[moves.count] = slot_at(runner, last / lanes, stage->first_slot) + last % lanes;
        moves.to[moves.count++] = slot_at(runner, gap / lanes, stage->first_slot) + gap % lanes;
        if (moves.count == MOST_LANES)
            make_moves(&moves, stage, lanes);
    }
    make_moves(&moves, stage, lanes);
    runner->live = live;
}

// Returns how many samples are all zero. A few do not pay for the moves, and stay.
static int drop_zero_samples(Runner *runner, const Stage *stage)
{
    int dead = runner->live;
    if (runner->shape.is_split)
        bpar_all_reduce(runner->nonzero, tiles_in_use(runner), BPAR_UINT64, BPAR_OR);
    for (int tile = 0; tile < tiles_in_use(runner); tile++)
        dead -= __builtin_popcountll(runner->nonzero[tile]);
    if (dead > runner->live / 4)
        close_up(runner, stage, runner->live - dead);
    return dead;
}

// ---- Rounds ----

static void store_outputs(const Runner *runner, int tile, Results *results)
{
    const GArray *slots = runner->shard->output_slots;
    int lanes = runner->shape.lanes, used = lanes_in_use(runner, tile);
    float *rows = results->values + (long)results->stored * results->width;
    runner->kernels->transpose(rows, results->width, slot_at(runner, tile, 0), lanes,
                               ARRAY_ITEMS(slots, int), results->width, used);
    readout_apply(runner->shard->readout, runner->kernels, rows, (long)used * results->width);
    for (int lane = 0; lane < used; lane++)
        results->places[runner->samples[tile * lanes + lane]] = results->stored++;
}

static void delay_values(const Runner *runner)
{
    const Shard *shard = runner->shard;
    for (const Stage *stage = shard->stages; stage < shard->stages + shard->stage_count; stage++)
        if (stage->delay_slot >= 0)
            memcpy(slot_at(runner, 0, stage->delay_slot), slot_at(runner, 0, stage->first_slot),
                   stage->slot_count * sizeof(float));
}

// Runs every tile through the stages from `begin` up to `end`, and looks at it while it is warm.
static void run_stretch(Runner *runner, int begin, int end, Results *results)
{
    const Stage *last = &runner->shard->stages[end - 1];
    int turns = runner->shape.is_split ? TILES_IN_FLIGHT : 1, tiles = tiles_in_use(runner);
    for (int first = 0; first < tiles; first += turns) {
        int count = MIN(turns, tiles - first);
        run_tiles(runner, first, count, begin, end);
        for (int tile = first; tile < first + count; tile++)
            if (last->drops_zero_samples)
                runner->nonzero[tile] = runner->kernels->nonzero_lanes(
                    slot_at(runner, tile, last->first_slot), last->neuron_count,
                    runner->shape.lanes, lanes_in_use(runner, tile));
            else if (runner->shard->output_slots->len > 0)
                store_outputs(runner, tile, results);
    }
}

// A check that finds no zero sample doubles the depth of the next, since each sends all the tiles
// through the cache.
static void run_round(Runner *runner, Results *results)
{
    const Shard *shard = runner->shard;
    for (int begin = 0, end = 1, next_check = 0; runner->live > 0 && end <= shard->stage_count;
         end++) {
        const Stage *last = &shard->stages[end - 1];
        bool checks = last->drops_zero_samples && end >= next_check;
        if (!checks && end < shard->stage_count)
            continue;
        run_stretch(runner, begin, end, results);
        if (checks)
            next_check = drop_zero_samples(runner, last) > 0 ? end + 1 + end / 4 : 2 * end;
        begin = end;
    }
    delay_values(runner);
    runner->is_odd_round ^= true;
}

void runner_run(Runner *runner, const Rows *inputs, long begin, long end, Results *results)
{
    int round = runner->shape.tiles * runner->shape.lanes;
    runner->inputs = inputs;
    for (int first = (int)begin; first < end; first += round) {
        runner->live = (int)MIN(end - first, round);
        for (int i = 0; i < runner->live; i++) {
            runner->samples[i] = first + i;
            results->places[first + i] = -1;
        }
        run_round(runner, results);
    }
}
