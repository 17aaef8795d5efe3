// The acquires of serial code.
#include <bpar/generated.h>

#include "host/custody.h"
#include "host/gate.h"
#include "host/settings.h"
#include "host/watch.h"
#include "memory/extents.h"

// A pointer made for one-based subscripts lies a little before its object.
enum { MOST_BIAS_BYTES = 64 };

static const double ACQUIRE_SECONDS = 3e-8;

int bpar_has_offset_pointers;

static bool enter(void)
{
    if (!bpar_live || !bpar_enter())
        return false;
    bpar_note_overhead(ACQUIRE_SECONDS);
    return true;
}

void bpar_acquire(const void *bpar_address, unsigned long bpar_bytes, int bpar_write)
{
    if (!enter())
        return;
    unsigned long bytes = bpar_bytes < BPAR_UNBOUNDED ? bpar_bytes : BPAR_UNBOUNDED;
    if (bpar_take_range(bpar_range_at(bpar_address, bytes), bpar_write))
        bpar_note_overhead(2 * bpar_settings.machine.latency);
    bpar_leave();
}

// Empty if nothing is known of the object.
static bpar_range object_at(long address)
{
    const bpar_stretch *stretch = bpar_stretch_in((bpar_range){address, address + 1});
    return stretch && stretch->allocation->whole ? stretch->range : bpar_extent_at(address).range;
}

static bool may_reach(const bpar_allocation *allocation, bpar_range objects, bool known)
{
    const bpar_table *table = allocation->table;
    if (!table)
        return !known && !allocation->whole;
    return bpar_ranges_meet(table->source, objects) ||
           (!known && (!bpar_range_holds(table->in_all, table->columns) ||
                       bpar_range_empty(object_at(table->source.low))));
}

void bpar_acquire_object(const void *bpar_address, int bpar_write)
{
    if (bpar_has_offset_pointers)
        bpar_acquire_all(bpar_write);
    if (bpar_has_offset_pointers || !bpar_address || !enter())
        return;
    long address = (long)bpar_address;
    bpar_range objects = object_at(address);
    bool known = !bpar_range_empty(objects);
    // The pointer may be one past the end of an object.
    objects = bpar_range_hull(objects, object_at(address - 1));
    if (!known)
        objects = bpar_range_hull(objects, object_at(address + MOST_BIAS_BYTES));
    if (!known && bpar_write)
        bpar_watches_end();
    bpar_take_range(objects, bpar_write);
    BPAR_EACH (allocation, &bpar_allocations)
        if (*allocation && may_reach(*allocation, objects, known))
            bpar_take_allocation(*allocation, bpar_write);
    bpar_leave();
}

void bpar_acquire_all(int bpar_write)
{
    if (!enter())
        return;
    bpar_take_all(bpar_write);
    bpar_leave();
}
