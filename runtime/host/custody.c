#include "host/custody.h"

#include "engine/orders.h"
#include "host/queue.h"
#include "host/watch.h"

// Each miss fetches this much more than the one before, so a scan of n bytes makes about
// sqrt(n / 128) of them, while a few scattered ones move little.
enum { LOOKAHEAD_BYTES = 256 };

long bpar_evictions, bpar_lost_rows;

static void drain(const bpar_allocation *allocation, bpar_range range, bool write)
{
    if (bpar_ranges_meet(write ? allocation->queued : allocation->queued_writes, range))
        bpar_queue_flush(NULL);
}

// The result lasts until the next call.
static const bpar_box_vector *boxes_of(const bpar_allocation *allocation, bpar_range range)
{
    static bpar_box_vector boxes;
    boxes.count = 0;
    bpar_shape_range(&bpar_allocation_state(allocation)->shape, range.low, range.high, &boxes);
    return &boxes;
}

static bool in_hand(const bpar_allocation *allocation, bpar_range range, bool write)
{
    const bpar_coherence *state = bpar_allocation_state(allocation);
    const bpar_box_vector *boxes =
        state ? boxes_of(allocation, range) : &(const bpar_box_vector){0};
    BPAR_EACH (box, boxes)
        if (!(write ? bpar_coherence_exclusive : bpar_coherence_valid)(state, box))
            return false;
    return true;
}

// `range` is in the allocation's addresses.
static bool take(bpar_allocation *allocation, bpar_range range, bool write)
{
    drain(allocation, range, write);
    allocation->changing |= write;
    if (in_hand(allocation, range, write))
        return false;
    long ahead = allocation->misses++ * LOOKAHEAD_BYTES;
    range = bpar_range_common((bpar_range){range.low - ahead, range.high + ahead},
                              allocation->outline.range);
    long fetched = bpar_allocation_take(allocation, boxes_of(allocation, range),
                                        write ? BPAR_TO_UPDATE : BPAR_TO_READ);
    allocation->dragged_bytes += write ? 0 : (double)fetched;
    if (write)
        bpar_allocation_limit_fragments(allocation);
    return fetched > 0;
}

// Neighbouring rows are taken together.
static bool take_stretches(bpar_range range, bool write)
{
    bool fetched = false;
    for (bpar_stretch next = bpar_stretch_in(range); next.allocation;) {
        bpar_stretch last;
        bpar_range taken = {0};
        do {
            last = next;
            bpar_range part = bpar_range_common(range, last.range);
            taken = bpar_range_hull(taken, bpar_range_moved(part, last.offset));
            next = bpar_stretch_in((bpar_range){part.high, range.high});
        } while (next.allocation == last.allocation && next.row == last.row + 1);
        fetched |= take(last.allocation, taken, write);
    }
    return fetched;
}

bool bpar_take_range(bpar_range range, bool write)
{
    if (write)
        bpar_watches_disturb(range);
    return take_stretches(range, write);
}

void bpar_take_allocation(bpar_allocation *allocation, bool write)
{
    take(allocation, allocation->outline.range, write);
    if (write && allocation->table)
        bpar_watches_end();
    else if (write)
        bpar_watches_disturb(allocation->outline.range);
}

void bpar_take_all(bool write)
{
    if (write)
        bpar_watches_end();
    bpar_queue_flush(NULL);
    for (long i = 0; i < bpar_allocations.count && bpar_shared_count; i++) {
        bpar_allocation *allocation = bpar_allocations.items[i];
        if (allocation && write)
            bpar_allocation_recall(allocation);
        else if (allocation)
            take(allocation, allocation->outline.range, false);
    }
    bpar_orders_post();
}

static void forget(bpar_allocation *allocation)
{
    bpar_lost_rows += allocation->table ? bpar_row_count(&allocation->outline.form) : 0;
    bpar_allocation_forget(allocation);
    bpar_evictions++;
}

void bpar_evict(bpar_allocation *allocation)
{
    drain(allocation, allocation->outline.range, true);
    bpar_allocation_recall(allocation);
    forget(allocation);
}

void bpar_evict_all(void)
{
    bpar_take_all(true);
    for (long i = 0; i < bpar_allocations.count && bpar_tracked_count; i++)
        if (bpar_allocations.items[i])
            forget(bpar_allocations.items[i]);
}

void bpar_detach_row(bpar_allocation *allocation, long number, bool keep)
{
    long pitch = allocation->outline.form.pitch;
    bpar_range range = {number * pitch, (number + 1) * pitch};
    drain(allocation, range, true);
    if (keep && bpar_allocation_state(allocation))
        bpar_allocation_take(allocation, boxes_of(allocation, range), BPAR_TO_UPDATE);
    bpar_allocation_remove_row(allocation, number);
    bpar_allocation_limit_fragments(allocation);
    bpar_evictions++;
}

void bpar_discard(bpar_range range)
{
    bpar_watches_disturb(range);
    for (bpar_stretch stretch; (stretch = bpar_stretch_in(range)).allocation;) {
        bpar_allocation *allocation = stretch.allocation;
        bool outlives = !bpar_range_holds(range, stretch.range);
        if (allocation->table) {
            bpar_detach_row(allocation, stretch.row, outlives);
            if (allocation->table->attached)
                continue;
        }
        drain(allocation, allocation->outline.range, true);
        if (outlives)
            bpar_allocation_recall(allocation);
        forget(allocation);
    }
}
