#include "host/tracking.h"

#include "base/allocate.h"
#include "host/custody.h"

#include <string.h>

enum { MOST_TRACKED = 4096, ROW_ALIGNMENT = 64, POINTER = sizeof(void *) };

// Footprints from one base that lie further apart are not taken for parts of one object.
static const long FARTHEST_PART = 1L << 36;
static const long MOST_ROWS = 1L << 28;

bpar_extent bpar_extent_of(const bpar_array *array, long address)
{
    bpar_extent declared = bpar_extent_at(array->object ? (long)array->object : address);
    if (array->object && bpar_range_empty(declared.range))
        declared.range = bpar_range_at(array->object, array->object_bytes);
    return declared;
}

static bpar_allocation *new_allocation(const void *anchor)
{
    if (bpar_tracked_count >= MOST_TRACKED)
        bpar_evict_all();
    bpar_allocation *self = bpar_allocation_new();
    self->anchor = anchor;
    return self;
}

// ---- Flat allocations ----

static bpar_allocation *with_anchor(const void *anchor, bpar_range near)
{
    BPAR_EACH (allocation, &bpar_allocations) {
        bpar_allocation *it = *allocation;
        if (it && it->anchor == anchor && !it->table && !it->whole &&
            labs(it->outline.range.low - near.low) < FARTHEST_PART)
            return it;
    }
    return NULL;
}

static void evict_overlaps(bpar_range range)
{
    for (const bpar_stretch *other; (other = bpar_stretch_in(range));)
        bpar_evict(other->allocation);
}

const bpar_stretch *bpar_track_flat(const bpar_array *array, bpar_range hull)
{
    const bpar_stretch *found = bpar_stretch_in(hull);
    if (found && bpar_range_holds(found->range, hull))
        return found;
    bpar_extent extent = bpar_extent_of(array, hull.low);
    bool whole = bpar_range_holds(extent.range, hull);
    bpar_allocation *self = whole   ? NULL
                            : found ? found->allocation
                                    : with_anchor(array->base, hull);
    bpar_range range = whole ? extent.range : hull;
    if (self && !self->table) {
        range = bpar_range_hull(range, self->stretch.range);
        bpar_ranges_remove(&bpar_stretches, &self->stretch.range);
        evict_overlaps(range);
    } else {
        evict_overlaps(range);
        self = new_allocation(array->base);
        self->outline.shape = bpar_shape_flat(range.low);
    }
    // Advice is a system call, so a growing hull gets it only as it gains huge pages.
    long old_bytes = self->outline.range.high - self->outline.range.low;
    if ((range.high - range.low) / BPAR_HUGE_PAGE > old_bytes / BPAR_HUGE_PAGE)
        bpar_pages_advise(range, true);

    self->starts_zeroed = extent.starts_zeroed;
    bpar_allocation_set_range(self, range, whole);
    bpar_ranges_insert(&bpar_stretches, &self->stretch.range);
    return &self->stretch;
}

// ---- Tables ----

static bpar_range entries_of(const void *table, long begin, long end)
{
    return (bpar_range){(long)table + begin * POINTER, (long)table + end * POINTER};
}

const void *bpar_table_entry(const void *table, long index)
{
    bpar_range entry = entries_of(table, index, index + 1);
    bpar_take_range(entry, false);
    return *(const void *const *)entry.low;
}

// What a table has room for.
typedef struct {
    bpar_box subscripts;
    bpar_range columns;
} capacity;

static capacity capacity_of(const bpar_allocation *self)
{
    const bpar_row_form *form = &self->outline.form;
    return (capacity){{{form->first[0], form->first[1], 0, 0},
                       {form->first[0] + form->count[0], form->first[1] + form->count[1], 1, 1}},
                      self->table->columns};
}

static bool has_room(const capacity *present, const capacity *wanted)
{
    bpar_box both = present->subscripts;
    bpar_box_enclose(&both, &wanted->subscripts);
    return bpar_range_holds(present->columns, wanted->columns) &&
           memcmp(&both, &present->subscripts, sizeof both) == 0;
}

static bpar_range from_pointer(const void *pointer)
{
    bpar_range extent = bpar_extent_at((long)pointer).range;
    return bpar_range_empty(extent)
               ? (bpar_range){0}
               : (bpar_range){extent.low - (long)pointer, extent.high - (long)pointer};
}

// Later nests often touch more of a table. Guessing its size from the objects' saves moving it.
static capacity guess(const bpar_array *array, capacity wanted)
{
    bpar_box *rows = &wanted.subscripts;
    const void *row = bpar_table_entry(array->base, rows->begin[0]);
    bpar_range table = from_pointer(array->base);
    if (array->tables == 2 || table.low != 0 || table.high / POINTER < rows->end[0])
        return wanted;
    bpar_range object = from_pointer(row);
    if (bpar_box_width(rows, 0) > 1) {
        long spacing = (long)bpar_table_entry(array->base, rows->begin[0] + 1) - (long)row;
        if (spacing > 0 && spacing < object.high)
            object = (bpar_range){0, spacing};
    }
    if (object.low == 0 && object.high < 64 * (wanted.columns.high + ROW_ALIGNMENT)) {
        wanted.columns = bpar_range_hull(wanted.columns, object);
        rows->begin[0] = bpar_min(rows->begin[0], 0);
        rows->end[0] = bpar_min(table.high / POINTER, 64 * rows->end[0]);
    }
    return wanted;
}

static bpar_row_form form_for(const bpar_array *array, const capacity *room)
{
    const bpar_box *rows = &room->subscripts;
    long unit = array->stride[array->tables];
    unit *= ROW_ALIGNMENT / bpar_gcd(unit, ROW_ALIGNMENT);
    long low = bpar_floor_divide(room->columns.low, unit) * unit;
    return (bpar_row_form){array->tables,
                           {rows->begin[0], rows->begin[1]},
                           {bpar_box_width(rows, 0), bpar_box_width(rows, 1)},
                           low,
                           bpar_ceil_divide(room->columns.high - low, unit) * unit};
}

static bpar_allocation *new_table(const bpar_array *array, const capacity *room, bool guessed)
{
    bpar_row_form form = form_for(array, room);
    bpar_allocation *self = new_allocation(array->base);
    long rows = bpar_row_count(&form), pitches[] = {form.count[1] * form.pitch, form.pitch};
    self->outline = (bpar_outline){{0, rows * form.pitch}, bpar_shape_flat(0), .form = form};
    bpar_shape_refine(&self->outline.shape, 0, pitches, 2);
    self->table = BPAR_NEW(bpar_table, 1);
    *self->table = (bpar_table){.rows = bpar_rows_new(&form),
                                .stretches = BPAR_NEW(bpar_stretch, rows),
                                .columns = room->columns,
                                .guessed = guessed,
                                .in_all = {-BPAR_UNBOUNDED, BPAR_UNBOUNDED}};
    return self;
}

// Returns false if the row cannot be had.
static bool attach(bpar_allocation *self, long number, char *row)
{
    bpar_table *table = self->table;
    bpar_range range = {(long)row + table->columns.low, (long)row + table->columns.high};
    for (bpar_stretch *other; row && (other = bpar_stretch_in(range));)
        if (other->allocation == self || table->guessed)
            return false;
        else
            bpar_evict(other->allocation);
    if (!row)
        return false;
    const bpar_row_form *form = &self->outline.form;
    table->stretches[number] =
        (bpar_stretch){range, self, number * form->pitch - form->low - (long)row};
    bpar_ranges_insert(&bpar_stretches, &table->stretches[number].range);
    table->rows.rows[number] = row;
    table->attached++;
    table->in_all = bpar_range_common(table->in_all, from_pointer(row));
    table->in_any = bpar_range_hull(table->in_any, from_pointer(row));
    return true;
}

// Makes `count` rows from `first` on those that `pointers` name. Rows may have changed places.
static bool follow_pointers(bpar_allocation *self, long first, char *const *pointers, long count)
{
    bpar_table *table = self->table;
    char **rows = table->rows.rows + first;
    if (table->attached == bpar_row_count(&self->outline.form) &&
        memcmp((void *)rows, (const void *)pointers, count * POINTER) == 0)
        return true;
    for (long i = 0; i < count; i++)
        if (rows[i] && rows[i] != pointers[i])
            bpar_detach_row(&table->stretches[first + i], true);
    for (long i = 0; i < count; i++) {
        if (rows[i])
            continue;
        long start = (long)pointers[i] + table->columns.low;
        bpar_stretch *old = bpar_stretch_in((bpar_range){start, start + 1});
        long was = old && old->allocation == self ? old - table->stretches - first : 0;
        if (was < 0 || was >= count)
            bpar_detach_row(old, true);
        if (!attach(self, first + i, pointers[i]))
            return false;
    }
    return true;
}

static bool follow_table(bpar_allocation *self, const void *table, long first_row, long begin,
                         long end)
{
    bpar_range entries = entries_of(table, begin, end);
    bpar_take_range(entries, false);
    self->table->source = bpar_range_hull(self->table->source, entries);
    return table && follow_pointers(self, first_row, (char *const *)entries.low, end - begin);
}

static bool all_attached(const bpar_allocation *self, const bpar_box *rows)
{
    for (long outer = rows->begin[0]; outer < rows->end[0]; outer++)
        for (long inner = rows->begin[1]; inner < rows->end[1]; inner++)
            if (!self->table->rows.rows[bpar_row_number(&self->outline.form, outer, inner)])
                return false;
    return true;
}

static bool follow_tables(bpar_allocation *self, const void *base, const bpar_box *rows)
{
    const bpar_row_form *form = &self->outline.form;
    if (form->tables == 1)
        return follow_table(self, base, bpar_row_number(form, rows->begin[0], 0), rows->begin[0],
                            rows->end[0]);
    long evictions = bpar_evictions;
    self->table->source =
        bpar_range_hull(self->table->source, entries_of(base, rows->begin[0], rows->end[0]));
    for (long plane = rows->begin[0]; plane < rows->end[0]; plane++)
        if (!follow_table(self, bpar_table_entry(base, plane),
                          bpar_row_number(form, plane, rows->begin[1]), rows->begin[1],
                          rows->end[1]))
            return false;
    // Two planes that share a row take it from each other.
    return evictions == bpar_evictions || all_attached(self, rows);
}

static bpar_allocation *table_at(const bpar_array *array)
{
    BPAR_EACH (allocation, &bpar_allocations)
        if (*allocation && (*allocation)->anchor == array->base &&
            (*allocation)->outline.form.tables == array->tables)
            return *allocation;
    return NULL;
}

static bpar_allocation *filled(bpar_allocation *self, const bpar_array *array, const bpar_box *rows)
{
    if (follow_tables(self, array->base, rows))
        return self;
    bpar_evict(self);
    return NULL;
}

bpar_allocation *bpar_track_table(const bpar_array *array, const bpar_box *subscripts,
                                  bpar_range columns)
{
    capacity wanted = {BPAR_UNIT_BOX, columns};
    for (int dim = 0; dim < array->tables; dim++) {
        wanted.subscripts.begin[dim] = subscripts->begin[dim];
        wanted.subscripts.end[dim] = subscripts->end[dim];
    }
    bpar_box rows = wanted.subscripts;
    if ((double)bpar_box_width(&rows, 0) * (double)bpar_box_width(&rows, 1) > (double)MOST_ROWS)
        return NULL;
    bpar_allocation *self = table_at(array);
    capacity room = self ? capacity_of(self) : guess(array, wanted);
    if (self && !has_room(&room, &wanted)) {
        bpar_evict(self);
        self = NULL;
        bpar_box_enclose(&room.subscripts, &rows);
        room = guess(array, (capacity){room.subscripts, bpar_range_hull(room.columns, columns)});
    }
    if (!self)
        self = new_table(array, &room, !bpar_range_holds(columns, room.columns));
    self = filled(self, array, &rows);
    return self ? self : filled(new_table(array, &wanted, false), array, &rows);
}
