#include "host/queue.h"

#include <bpar/counters.h>

#include "engine/kernels.h"
#include "engine/orders.h"
#include "host/allocation.h"
#include "host/gate.h"
#include "host/trace.h"
#include "host/verdict.h"
#include "schedule/footprint.h"
#include "stats/timeline.h"
#include "transport/transport.h"

#include <math.h>

// Long enough for many batches of a time loop, and short enough to plan in the cache.
enum { MOST_STEPS = 1024, MOST_PATTERNS = 256, MOST_SLOTS = 64, MOST_VALUE_BYTES = 1 << 20 };

// Of the host's time in the kernels of a shared chain: a cautious guess at what sharing it saved.
static const double SAVED_PART = 0.5;
static const double SHORT_SECONDS = 2e-5, SHORT_STEP_SECONDS = 1e-6;
// A longer delay to one step is taken for an interruption.
static const double LONGEST_DELAY_SECONDS = 2e-4;

bpar_queue_state bpar_queue;

bool bpar_queue_full(void)
{
    const bpar_chain *chain = &bpar_queue.chain;
    return chain->steps.count >= MOST_STEPS || chain->patterns.count >= MOST_PATTERNS ||
           chain->allocations.count >= MOST_SLOTS ||
           bpar_queue.inputs.values.count >= MOST_VALUE_BYTES;
}

static bpar_allocation *allocation_in(long slot)
{
    return bpar_allocations.items[bpar_queue.chain.allocations.items[slot]];
}

static void take_touch(const bpar_touch *touch, bpar_box_vector *boxes)
{
    const bpar_view *view = bpar_touch_view(&bpar_queue.chain, touch);
    bpar_allocation *allocation = allocation_in(view->slot);
    const bpar_coherence *state = bpar_allocation_state(allocation);
    if (!state)
        return;
    bpar_box subscripts = bpar_touch_extent(touch, view->dims);
    bool exact = bpar_view_boxes(view, &state->shape, &subscripts, boxes);
    bpar_allocation_take(allocation, boxes,
                         !bpar_touch_writes(touch)           ? BPAR_TO_READ
                         : bpar_touch_reads(touch) || !exact ? BPAR_TO_UPDATE
                                                             : BPAR_TO_OVERWRITE);
}

// A step's reads go first, since it may overwrite what it reads.
static void take_footprints(const bpar_chain *chain)
{
    bpar_box_vector boxes = {0};
    BPAR_EACH (pattern, &chain->patterns) {
        BPAR_EACH_TOUCH (touch, chain, pattern)
            if (bpar_touch_reads(touch))
                take_touch(touch, &boxes);
        BPAR_EACH_TOUCH (touch, chain, pattern)
            if (!bpar_touch_reads(touch))
                take_touch(touch, &boxes);
    }
    BPAR_RELEASE(&boxes);
}

static bpar_effort run_at_home(const bpar_option *option, void *result)
{
    static bpar_bytes encoded;
    if (bpar_shared_count)
        take_footprints(&bpar_queue.chain);
    for (long slot = 0; slot < bpar_queue.chain.allocations.count; slot++)
        bpar_allocation_lend_rows(allocation_in(slot));
    encoded.count = 0;
    bpar_encode_work(&encoded, &bpar_queue.chain, &option->schedule, &bpar_queue.inputs);
    bpar_work work = bpar_decode_work(encoded.items);
    return bpar_execute(&work, true, result);
}

static bpar_effort run_spread(const bpar_option *option, void *result)
{
    for (long slot = 0; slot < bpar_queue.chain.allocations.count; slot++) {
        if (bpar_layout_exists(&option->layouts[slot]))
            allocation_in(slot)->layout = option->layouts[slot];
        bpar_allocation_share(allocation_in(slot));
    }
    bpar_counters.predicted_bytes += bpar_max(option->predicted_bytes, 0);
    bpar_counters.unpredicted_chains += option->predicted_bytes < 0;
    return bpar_order_work(&bpar_queue.chain, &option->schedule, &bpar_queue.inputs, result);
}

static void note_run(bpar_allocation *allocation)
{
    allocation->changing = !bpar_range_empty(allocation->queued_writes);
    if (allocation->changing)
        allocation->untouched = allocation->dragged_bytes = 0;
    allocation->queued = allocation->queued_writes = (bpar_range){0};
    allocation->misses = 0;
}

// What short steps take beyond their kernels is overhead. Long ones may be waiting for real work.
static void account_for(const bpar_option *option, bpar_effort effort, double seconds)
{
    double steps = (double)bpar_queue.chain.steps.count;
    if (option->cost.run < fmax(SHORT_SECONDS, steps * SHORT_STEP_SECONDS))
        bpar_note_overhead(fmin(seconds - effort.seconds, steps * LONGEST_DELAY_SECONDS));
    if (!option->at_home)
        bpar_note_saving(SAVED_PART * effort.seconds);
    if (bpar_tracing)
        bpar_trace_chain(&bpar_queue.chain, option);
}

static void run_chain(const bpar_chain *chain, void *result)
{
    BPAR_DURING(BPAR_PLANNING, "chain");
    if (bpar_profiling)
        bpar_charge_to(bpar_heaviest_pattern(chain)->kernel);
    double start = bpar_seconds();
    // The cost model reads the states in the chain's shapes.
    for (long slot = 0; slot < chain->allocations.count; slot++)
        if (bpar_allocation_state(allocation_in(slot)))
            bpar_allocation_share(allocation_in(slot));
    const bpar_option *option = bpar_verdict_on(chain, bpar_queue.wishes.items);
    for (long slot = 0; slot < chain->allocations.count; slot++)
        bpar_allocation_expect_work(allocation_in(slot), option->cost.run);
    bpar_effort effort = option->at_home ? run_at_home(option, result) : run_spread(option, result);
    bpar_verdict_learn(effort.operations, effort.seconds);
    account_for(option, effort, bpar_seconds() - start);
}

void bpar_queue_flush(void *result)
{
    bpar_chain *chain = &bpar_queue.chain;
    if (!chain->steps.count)
        return;
    int last_launched = bpar_profile_kernel();
    run_chain(chain, result);
    bpar_charge_to(last_launched);
    for (long slot = 0; slot < chain->allocations.count; slot++)
        note_run(allocation_in(slot));
    bpar_chain_clear(chain);
    bpar_inputs *inputs = &bpar_queue.inputs;
    inputs->bindings.count = inputs->arguments.count = inputs->values.count = 0;
    bpar_queue.wishes.count = 0;
}
