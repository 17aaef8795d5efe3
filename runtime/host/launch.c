// Takes a nest into the queue.
#include "engine/kernels.h"
#include "host/custody.h"
#include "host/draft.h"
#include "host/gate.h"
#include "host/probe.h"
#include "host/queue.h"
#include "host/settings.h"
#include "host/tables.h"
#include "host/timers.h"
#include "host/verdict.h"
#include "host/watch.h"
#include "schedule/footprint.h"

#include <fenv.h>
#include <stddef.h>
#include <string.h>

// Of queuing a step and of planning it.
static const double STEP_SECONDS = 1e-6;
// The part of a nest's time that may go into checking its tables, for as long as data is at home.
static const double MOST_TOLL = 0.25;

static bpar_argument copy_of(const bpar_use *use)
{
    bpar_bytes *values = &bpar_queue.inputs.values;
    long start =
        bpar_bytes_append(values, (const void *)use->hull.low, use->hull.high - use->hull.low);
    return (bpar_argument){BPAR_COPIED, .address = start + use->view.base - use->hull.low};
}

static void note_queued(const bpar_use *use)
{
    bpar_allocation *allocation = use->allocation;
    if (bpar_range_empty(allocation->queued))
        bpar_allocation_tidy(allocation);
    allocation->queued = bpar_range_hull(allocation->queued, use->hull);
    if (!use->written)
        return;
    allocation->queued_writes = bpar_range_hull(allocation->queued_writes, use->hull);
    if (allocation->table)
        bpar_watches_end();
    else
        bpar_watches_disturb(use->hull);
}

// How the chain sees one of a nest's arrays.
typedef struct {
    int view;       // its number, or -1 if there is none
    int added_dims; // those that the view has before the array's own
    long row[BPAR_MAX_DIMS];
    long shift; // from the array's first subscript to the view's
} sight;

static bool is_row_of(const bpar_view *wide, const bpar_use *use, sight *seen)
{
    const bpar_view *own = &use->view;
    int added = wide->dims - own->dims;
    if (wide->slot != own->slot || added <= 0 ||
        memcmp(wide->stride + added, own->stride, own->dims * sizeof(long)) != 0)
        return false;
    bpar_strided bytes = bpar_view_bytes(own, &use->subscripts);
    bpar_range touched = {bytes.start, bpar_strided_end(&bytes)};
    long row = wide->base;
    for (int dim = 0; dim < added; dim++) {
        seen->row[dim] = bpar_floor_divide(touched.low - row, wide->stride[dim]);
        row += seen->row[dim] * wide->stride[dim];
    }
    seen->shift = (own->base - row) / own->stride[0];
    return (own->base - row) % own->stride[0] == 0 && !(seen->shift && use->indirect) &&
           touched.high <= row + wide->stride[added - 1] && bpar_range_holds(use->hull, touched) &&
           bpar_range_holds((bpar_range){wide->low, wide->high}, touched);
}

// A row of an array that the chain has is seen as part of that, so a step on a boundary can share a
// batch with the steps on the inside.
static sight sight_of(const bpar_use *use)
{
    bpar_chain *chain = &bpar_queue.chain;
    sight seen = {0};
    for (; seen.view < chain->views.count; seen.view++)
        if (is_row_of(&chain->views.items[seen.view], use, &seen)) {
            seen.added_dims = chain->views.items[seen.view].dims - use->view.dims;
            return seen;
        }
    seen.view = bpar_chain_view(chain, &use->view);
    if (seen.view == bpar_queue.wishes.count)
        BPAR_PUSH(&bpar_queue.wishes, NULL);
    if (!bpar_queue.wishes.items[seen.view])
        bpar_queue.wishes.items[seen.view] = bpar_wish_for(use->array->name);
    return seen;
}

static sight queue_array(bpar_use *use)
{
    bpar_inputs *inputs = &bpar_queue.inputs;
    const bpar_allocation *allocation = use->allocation;
    bpar_argument argument = {BPAR_UNTOUCHED, .host = (long)use->array->base};
    if (!allocation) {
        BPAR_PUSH(&inputs->arguments, bpar_box_empty(&use->subscripts) ? argument : copy_of(use));
        return (sight){.view = -1};
    }
    argument.slot = use->view.slot = bpar_chain_slot(&bpar_queue.chain, allocation->identity);
    argument.address = use->view.base;
    if ((argument.is_table = use->array->tables > 0))
        argument.host = (long)bpar_rows_base(&allocation->table->rows, &allocation->outline.form);
    BPAR_PUSH(&inputs->arguments, argument);
    note_queued(use);
    return sight_of(use);
}

static unsigned cuttable_axes(const bpar_pattern *pattern)
{
    static BPAR_VECTOR(const bpar_shape *) shapes;
    const bpar_chain *chain = &bpar_queue.chain;
    BPAR_RESERVE(&shapes, chain->allocations.count);
    BPAR_EACH_TOUCH (touch, chain, pattern) {
        int slot = bpar_touch_view(chain, touch)->slot;
        shapes.items[slot] = &bpar_allocations.items[chain->allocations.items[slot]]->outline.shape;
    }
    return bpar_cuttable_axes(chain, pattern, shapes.items);
}

static void shift_span(bpar_span *span, long shift)
{
    span->min += shift, span->max += shift;
    span->low += span->low > -BPAR_UNBOUNDED ? shift * span->divisor : 0;
    span->high += span->high < BPAR_UNBOUNDED ? shift * span->divisor : 0;
}

static void add_leading_spans(bpar_touch *touch, const sight *seen)
{
    bpar_span *spans = touch->spans;
    shift_span(spans, seen->shift);
    memmove(spans + seen->added_dims, spans, (BPAR_MAX_DIMS - seen->added_dims) * sizeof *spans);
    memset(spans, 0, seen->added_dims * sizeof *spans);
    for (int dim = 0; dim < seen->added_dims; dim++) {
        spans[dim].axis = BPAR_NO_AXIS;
        spans[dim].min = spans[dim].max = seen->row[dim];
    }
}

static void queue_touch(const bpar_touch *touch, const sight *seen)
{
    bpar_chain *chain = &bpar_queue.chain;
    BPAR_RESERVE(&chain->touches, chain->touches.count + 1);
    bpar_touch *copy = memcpy(&chain->touches.items[chain->touches.count++], touch, sizeof *touch);
    copy->view = seen->view;
    if (seen->added_dims)
        add_leading_spans(copy, seen);
    for (int dim = 0; dim < BPAR_MAX_DIMS; dim++)
        copy->spans[dim].via += copy->spans[dim].via ? (int)chain->bounds.count : 0;
}

static void queue_step(const bpar_draft *draft, const bpar_pattern *drafted, const sight *sights)
{
    bpar_chain *chain = &bpar_queue.chain;
    bpar_pattern pattern = *drafted;
    pattern.first_touch = chain->touches.count;
    BPAR_EACH_TOUCH (touch, draft, drafted)
        if (sights[touch->view].view >= 0)
            queue_touch(touch, &sights[touch->view]);
    pattern.touch_count = (int)(chain->touches.count - pattern.first_touch);
    pattern.cuttable = cuttable_axes(&pattern);
    bpar_chain_add_step(chain, pattern);
    bpar_note_work(pattern.operations * bpar_seconds_per_operation(pattern.kernel));
}

static void queue_nest(bpar_draft *draft)
{
    static BPAR_VECTOR(sight) sights;
    const bpar_nest *nest = draft->nest;
    bpar_inputs *inputs = &bpar_queue.inputs;
    bpar_binding binding = {
        bpar_bytes_append(&inputs->values, nest->values, nest->steps->kernel->value_bytes),
        inputs->arguments.count};
    sights.count = 0;
    BPAR_EACH (use, &draft->uses)
        BPAR_PUSH(&sights, queue_array(use));
    BPAR_EACH (pattern, &draft->patterns) {
        queue_step(draft, pattern, sights.items);
        BPAR_PUSH(&inputs->bindings, binding);
    }
    BPAR_EACH (bounds, &draft->bounds)
        BPAR_PUSH(&bpar_queue.chain.bounds, *bounds);
}

static bpar_toll toll_of(const bpar_draft *draft)
{
    bpar_toll total = {0};
    BPAR_EACH (use, &draft->uses)
        if (use->array->tables && !bpar_box_empty(&use->subscripts)) {
            bpar_toll toll = bpar_table_toll(use->array, &use->subscripts);
            total = (bpar_toll){total.once + toll.once, total.always + toll.always};
        }
    return total;
}

// Tables cost by the row. While data is away, a refusal would cost more: all would come home.
static bool pays_its_toll(const bpar_draft *draft)
{
    bpar_toll toll = toll_of(draft);
    if (toll.always == 0 || bpar_settings.machine.always)
        return true;
    double work = 0;
    BPAR_EACH (pattern, &draft->patterns)
        work += pattern->operations * bpar_seconds_per_operation(pattern->kernel);
    bool pays = bpar_shared_count || bpar_queue.chain.steps.count ||
                (toll.always <= MOST_TOLL * work &&
                 (toll.once == 0 || bpar_can_risk(toll.once, work, bpar_tolls_lost())));
    bpar_note_overhead(pays ? toll.always : 0);
    return pays;
}

// The caller has acquired these before the launch, which may have moved them with their neighbours.
static void take_written_cells(const bpar_nest *nest)
{
    for (int i = 0; i < nest->cell_count; i++)
        if (nest->cells[i].written)
            bpar_take_range(bpar_range_at(nest->cells[i].address, nest->cells[i].bytes), true);
}

int bpar_launch(const bpar_nest *bpar_this)
{
    static bpar_draft draft;
    bpar_forget_probes();
    // Kernels compute ahead of conditions, and might trap where the loop would not.
    if (fegetexcept() > 0 || !bpar_enter())
        return 0;
    BPAR_DURING(BPAR_PLANNING, NULL);
    if (bpar_profiling && bpar_this->step_count)
        bpar_charge_to(bpar_kernel_number(bpar_this->steps->kernel));
    bool accepted = bpar_draft_steps(&draft, bpar_this) && pays_its_toll(&draft) &&
                    bpar_draft_arrays(&draft) && bpar_draft_disjoint(&draft);
    bpar_note_overhead(STEP_SECONDS * bpar_this->step_count);
    if (accepted && draft.patterns.count) {
        queue_nest(&draft);
        if (bpar_this->result || bpar_queue_full())
            bpar_queue_flush(bpar_this->result);
        take_written_cells(bpar_this);
    }
    if (bpar_profiling)
        bpar_resume_timer();
    bpar_leave();
    return accepted;
}
