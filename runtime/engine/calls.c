#include "engine/calls.h"

#include <bpar/collective.h>
#include <bpar/job.h>
#include <bpar/transfer.h>

#include "base/allocate.h"
#include "engine/kernels.h"
#include "engine/pivots.h"
#include "memory/pages.h"
#include "schedule/pattern.h"
#include "transport/transport.h"

#include <string.h>

enum {
    CACHED_TERM_BYTES = 8 << 10,
    EARLY_TERM_BYTES = 8 << 20, // what a rank computes while the total is on its way
    PROGRESS_SLICES = 8,
};

static const bpar_pattern *pattern_of(const bpar_run *run, int step)
{
    return bpar_step_pattern(&run->work->chain, step);
}

static const bpar_kernel *kernel_of(const bpar_run *run, int step)
{
    return bpar_kernel_at(pattern_of(run, step)->kernel);
}

static void call(const bpar_run *run, int step, const bpar_box *block, void *result, void *terms)
{
    const bpar_inputs *inputs = &run->work->inputs;
    const bpar_binding *binding = &inputs->bindings.items[step];
    bpar_task task = {.block = bpar_kernel_block(pattern_of(run, step), block),
                      .values = inputs->values.items + binding->values,
                      .arrays = run->arrays + binding->first_argument,
                      .result = result,
                      .terms = terms};
    bpar_charge_to(pattern_of(run, step)->kernel);
    kernel_of(run, step)->run(&task);
}

// ---- Independent blocks ----

// Parts of one size lie side by side, and so are aligned as their type needs.
static void *new_part(bpar_run *run, long bytes)
{
    if (!bytes)
        return NULL;
    BPAR_RESERVE(&run->parts, run->parts.count + bytes);
    run->parts.count += bytes;
    return memset(run->parts.items + run->parts.count - bytes, 0, bytes);
}

// Whether the last long pass over memory ran from its start to its end.
static bool went_forwards = true;

static void run_blocks(bpar_run *run, const bpar_call *calls, long count, bool backwards)
{
    long bytes = pattern_of(run, calls->step)->result_bytes;
    char *parts = new_part(run, count * bytes);
    for (long turn = 0; turn < count; turn++) {
        long i = backwards ? count - 1 - turn : turn;
        call(run, calls[i].step, &calls[i].block, parts ? parts + i * bytes : NULL, NULL);
    }
}

static void run_meanwhile(const bpar_run *run, const bpar_call *whole)
{
    bpar_box slice = whole->block;
    long grain = bpar_max(1, pattern_of(run, whole->step)->grain[0]);
    long width = bpar_ceil_divide(bpar_box_width(&slice, 0), PROGRESS_SLICES * grain) * grain;
    for (; slice.begin[0] < whole->block.end[0]; slice.begin[0] += width) {
        slice.end[0] = bpar_min(slice.begin[0] + width, whole->block.end[0]);
        call(run, whole->step, &slice, NULL, NULL);
        bpar_transport_progress();
    }
}

// Every rank sends as many parts as the busiest has.
static char *gather_parts(bpar_run *run, long bytes_each)
{
    char *all = bpar_reallocate(NULL, bpar_rank() == 0 ? bpar_ranks() : 1, bytes_each);
    new_part(run, bytes_each - run->parts.count);
    bpar_gather(0, run->parts.items, bytes_each, all);
    return all;
}

static void fold(bpar_run *run, const bpar_call *calls, long count)
{
    long bytes = pattern_of(run, calls->step)->result_bytes, most = 0;
    long *taken = BPAR_NEW(long, bpar_ranks());
    for (const bpar_call *it = calls; it < calls + count; it++)
        most = bpar_max(most, ++taken[it->from]);
    char *all = taken[0] < count ? gather_parts(run, most * bytes) : NULL;
    memset(taken, 0, bpar_ranks() * sizeof *taken);
    for (const bpar_call *it = calls; it < calls + count && bpar_rank() == 0; it++) {
        long index = it->from * most + taken[it->from]++;
        kernel_of(run, it->step)
            ->combine(run->total, (all ? all : run->parts.items) + index * bytes, NULL);
    }
    run->parts.count = 0;
    free(all);
    free(taken);
}

// ---- Tiles ----

static void call_in_tile(const bpar_run *run, int step, const bpar_box *block)
{
    if (run->beside_band)
        bpar_pivots_restore(step);
    call(run, step, block, NULL, NULL);
}

// The tile holds the positions p of a step for which p + lag is within it.
static void run_tile(const bpar_run *run, const bpar_call *calls, long count, const bpar_box *tile)
{
    const bpar_work *work = run->work;
    for (const bpar_call *it = calls; it < calls + count; it++) {
        const bpar_beat *beat = &work->schedule.beats.items[it->step];
        bpar_box positions = *tile, block;
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
            positions.begin[k] -= beat->lag[k], positions.end[k] -= beat->lag[k];
        if (bpar_seat_iterations(&work->schedule.seats.items[work->chain.steps.items[it->step]],
                                 &it->block, &positions, &block))
            call_in_tile(run, it->step, &block);
    }
}

// Dimension 0 varies fastest, so that each tile finds its predecessor's data in the cache.
static void sweep_along(const bpar_run *run, const bpar_call *calls, long count, const long *widths,
                        bpar_box tile, int k)
{
    if (k < 0) {
        run_tile(run, calls, count, &tile);
        return;
    }
    long end = tile.end[k], width = widths[k] ? widths[k] : bpar_box_width(&tile, k);
    if (widths[k])
        tile.begin[k] = bpar_floor_divide(tile.begin[k], width) * width;
    for (; tile.begin[k] < end; tile.begin[k] += width) {
        tile.end[k] = tile.begin[k] + width;
        sweep_along(run, calls, count, widths, tile, k - 1);
    }
}

static void sweep(const bpar_run *run, const bpar_call *calls, long count)
{
    const bpar_schedule *schedule = &run->work->schedule;
    const int *patterns = run->work->chain.steps.items;
    bpar_box hull = {0};
    for (const bpar_call *it = calls; it < calls + count; it++) {
        bpar_box positions =
            bpar_seat_positions(&schedule->seats.items[patterns[it->step]], &it->block);
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
            positions.begin[k] += schedule->beats.items[it->step].lag[k];
            positions.end[k] += schedule->beats.items[it->step].lag[k];
        }
        bpar_box_enclose(&hull, &positions);
    }
    int template = schedule->seats.items[patterns[calls->step]].template;
    const long *tile = schedule->templates.items[template].tile;
    // Beside a band no step trails another, and each may read any column of its row.
    const long whole_rows[BPAR_TEMPLATE_DIMS] = {tile[0]};
    sweep_along(run, calls, count, run->beside_band ? whole_rows : tile, hull,
                BPAR_TEMPLATE_DIMS - 1);
}

static void run_band(const bpar_run *run, const bpar_call *calls, long count)
{
    bpar_pivots_begin(&run->work->chain, &run->work->schedule, calls->step, calls->step + count);
    for (const bpar_call *it = calls; it < calls + count; it++) {
        bpar_pivots_keep(it->step);
        if (!bpar_box_empty(&it->block))
            call(run, it->step, &it->block, NULL, NULL);
    }
    bpar_pivots_keep(calls->step + count);
}

static void sweep_beside_band(bpar_run *run, const bpar_call *calls, long count)
{
    run->beside_band = true;
    sweep(run, calls, count);
    run->beside_band = false;
    bpar_pivots_restore_last();
}

// ---- Relays ----

static bpar_bytes terms;

// Runs the start of `rest`, with about `bytes` of terms, and takes it off. Returns its part.
static const void *compute_terms(bpar_run *run, int step, bpar_box *rest, long bytes)
{
    const bpar_pattern *pattern = pattern_of(run, step);
    long grain = bpar_max(1, pattern->grain[0]);
    long width = bpar_max(1, bytes / pattern->term_bytes / grain) * grain;
    bpar_box block = bpar_take_first(pattern, rest, width);
    long needed = bpar_box_width(&block, 0) * pattern->term_bytes;
    if (needed > terms.capacity) {
        BPAR_RESERVE(&terms, needed);
        bpar_pages_advise(bpar_range_at(terms.items, terms.capacity), true);
    }
    run->parts.count = 0;
    call(run, step, &block, new_part(run, pattern->result_bytes), terms.items);
    run->parts.count = 0;
    return run->parts.items;
}

static void receive_total(bpar_run *run, const bpar_call *it)
{
    if (it->from == bpar_rank())
        return;
    double start = bpar_seconds();
    bpar_receive(it->from, run->total, pattern_of(run, it->step)->result_bytes);
    run->seconds -= bpar_seconds() - start;
}

static void add_terms(bpar_run *run, const bpar_call *it)
{
    bpar_box rest = it->block;
    long first_bytes = it->from == bpar_rank() ? CACHED_TERM_BYTES : EARLY_TERM_BYTES;
    const void *part = compute_terms(run, it->step, &rest, first_bytes);
    receive_total(run, it);
    for (;;) {
        kernel_of(run, it->step)->combine(run->total, part, terms.items);
        if (bpar_box_empty(&rest))
            return;
        part = compute_terms(run, it->step, &rest, CACHED_TERM_BYTES);
        went_forwards = true;
    }
}

static void pass(bpar_run *run, const bpar_call *it)
{
    const bpar_pattern *pattern = pattern_of(run, it->step);
    bool works = !bpar_box_empty(&it->block);
    if (works && pattern->term_bytes)
        add_terms(run, it);
    else
        receive_total(run, it);
    if (works && !pattern->term_bytes)
        call(run, it->step, &it->block, run->total, NULL);
    if (it->to != bpar_rank())
        bpar_send(it->to, run->total, pattern->result_bytes);
}

void bpar_make_calls(bpar_run *run, bpar_action_kind kind, const bpar_call *calls, long count)
{
    BPAR_DURING(BPAR_COMPUTING, kernel_of(run, calls->step)->place);
    if (kind == BPAR_FOLD) {
        fold(run, calls, count);
        return;
    }
    double start = bpar_seconds();
    if (kind == BPAR_RUN_EITHER_WAY)
        went_forwards = !went_forwards;
    if (kind == BPAR_RUN || kind == BPAR_RUN_EITHER_WAY)
        run_blocks(run, calls, count, kind == BPAR_RUN_EITHER_WAY && !went_forwards);
    else if (kind == BPAR_RUN_MEANWHILE)
        run_meanwhile(run, calls);
    else if (kind == BPAR_SWEEP)
        sweep(run, calls, count);
    else if (kind == BPAR_RUN_BAND)
        run_band(run, calls, count);
    else if (kind == BPAR_SWEEP_BESIDE_BAND)
        sweep_beside_band(run, calls, count);
    else
        for (long i = 0; i < count; i++)
            pass(run, &calls[i]);
    run->seconds += bpar_seconds() - start;
}
