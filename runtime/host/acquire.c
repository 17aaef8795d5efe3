// The acquires of serial code.
#include <bpar/generated.h>

#include "host/custody.h"
#include "host/gate.h"
#include "host/settings.h"
#include "host/watch.h"
#include "memory/extents.h"

// A pointer made for one-based subscripts lies a little before its object.
enum { MOST_BIAS_BYTES = 64 };

static const double ACQUIRE_SECONDS = 3e-8, ROW_SECONDS = 3e-8;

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
    bpar_stretch stretch = bpar_stretch_in((bpar_range){address, address + 1});
    return stretch.allocation && stretch.allocation->whole ? stretch.range
                                                           : bpar_extent_at(address).range;
}

// A pointer may be one past the end of an object. Empty if it is not within a known one.
static bpar_range objects_around(long address)
{
    bpar_range own = object_at(address);
    return bpar_range_empty(own) || own.low < address
               ? own
               : bpar_range_hull(own, object_at(address - 1));
}

static bool may_lie_in_unknown_object(const bpar_allocation *allocation)
{
    const bpar_table *table = allocation->table;
    return table ? !bpar_range_holds(table->in_all, table->columns) : !allocation->whole;
}

static void take_unknown_object(long address, bool write)
{
    if (write)
        bpar_watches_end();
    bpar_take_range(bpar_range_hull(object_at(address - 1), object_at(address + MOST_BIAS_BYTES)),
                    write);
    BPAR_EACH (allocation, &bpar_allocations)
        if (*allocation && may_lie_in_unknown_object(*allocation))
            bpar_take_allocation(*allocation, write);
}

void bpar_acquire_object(const void *bpar_address, int bpar_write)
{
    if (bpar_has_offset_pointers)
        bpar_acquire_all(bpar_write);
    if (bpar_has_offset_pointers || !bpar_address || !enter())
        return;
    bpar_range objects = objects_around((long)bpar_address);
    if (bpar_range_empty(objects))
        take_unknown_object((long)bpar_address, bpar_write);
    else
        bpar_take_range(objects, bpar_write);
    bpar_leave();
}

// ---- Rows ----

typedef struct {
    bool write;
    const bpar_allocation *taken; // the table that was last taken whole
} row_walk;

// A row's neighbours will be wanted too, so its whole table comes at once.
static void take_table(row_walk *walk, bpar_allocation *allocation)
{
    if (allocation != walk->taken)
        bpar_take_allocation(allocation, walk->write);
    walk->taken = allocation;
}

static void take_row(row_walk *walk, bpar_range row)
{
    if (walk->write)
        bpar_watches_disturb(row);
    for (bpar_stretch stretch; (stretch = bpar_stretch_in(row)).allocation;
         row.low = stretch.range.high)
        if (stretch.allocation->table)
            take_table(walk, stretch.allocation);
        else
            bpar_take_range(bpar_range_common(row, stretch.range), walk->write);
}

// Takes those of `count` rows, from the first on, that a table has whole and in the same order.
// Returns their number.
static long take_tracked_rows(row_walk *walk, char *const *rows, long count)
{
    bpar_stretch first = bpar_stretch_in(bpar_range_at(*rows, 1));
    const bpar_table *table = first.allocation ? first.allocation->table : NULL;
    if (!table || !bpar_range_holds(table->in_all, table->columns) ||
        !bpar_range_holds(table->columns, table->in_any))
        return 0;
    take_table(walk, first.allocation);
    long most = bpar_min(count, bpar_row_count(&first.allocation->outline.form) - first.row);
    long same = 0;
    while (same < most && rows[same] == table->rows.rows[first.row + same])
        same++;
    return same;
}

// Returns false if any pointer leads to an object that is not known. `done` is what the pointer
// before this one led to, since the rows of many tables share one block.
static bool take_beyond(row_walk *walk, long pointer, int depth, bpar_range *done)
{
    long size = sizeof(void *);
    if (!pointer || (done->low < pointer && pointer < done->high))
        return true;
    bpar_note_overhead(ROW_SECONDS);
    bpar_range objects = objects_around(pointer), inner = {0};
    if (bpar_range_empty(objects) || (depth && pointer % size))
        return false;
    *done = object_at(pointer);
    if (!depth) {
        take_row(walk, objects);
        return true;
    }
    bpar_take_range(objects, false);
    for (long at = bpar_ceil_divide(objects.low, size), end = objects.high / size; at < end;) {
        char *const *entries = (char *const *)(at * size);
        long taken = depth == 1 ? take_tracked_rows(walk, entries, end - at) : 0;
        if (!taken && !take_beyond(walk, (long)*entries, depth - 1, &inner))
            return false;
        at += bpar_max(taken, 1);
    }
    return true;
}

void bpar_acquire_rows(const void *bpar_address, int bpar_depth, int bpar_write)
{
    if (!enter())
        return;
    if (bpar_has_offset_pointers || !take_beyond(&(row_walk){bpar_write, NULL}, (long)bpar_address,
                                                 bpar_depth, &(bpar_range){0}))
        bpar_take_all(bpar_write);
    bpar_leave();
}

void bpar_acquire_all(int bpar_write)
{
    if (!enter())
        return;
    bpar_take_all(bpar_write);
    bpar_leave();
}
