#include "host/tables.h"

#include "base/allocate.h"
#include "host/custody.h"
#include "host/tracking.h"

#include <string.h>

// Short rows would be mostly padding if they began at cache lines.
enum { ROW_ALIGNMENT = 64, SHORT_ROW_ALIGNMENT = 8, LONGEST_SHORT_ROW = 256 };
enum { POINTER = sizeof(void *) };
// A guess is at most this many times what a nest has asked for.
enum { BOLDEST_GUESS = 64 };

static const long MOST_ROWS = 1L << 28;
static const double ATTACHING_SECONDS = 6e-8, COMPARING_SECONDS = 5e-10, PLANE_SECONDS = 5e-8;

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

static double rows_in(const bpar_box *rows)
{
    return (double)bpar_box_width(rows, 0) * (double)bpar_box_width(rows, 1);
}

// Widens a dimension to the whole of its table. Returns false if that is not known.
static bool widen_to_table(bpar_box *rows, int dim, const void *table)
{
    bpar_range object = bpar_extent_from(table);
    if (object.low != 0 || bpar_range_empty(object) || object.high / POINTER < rows->end[dim])
        return false;
    rows->begin[dim] = bpar_min(rows->begin[dim], 0);
    rows->end[dim] = bpar_min(object.high / POINTER, BOLDEST_GUESS * bpar_max(rows->end[dim], 1));
    return true;
}

// The bytes of the first of a table's rows begin..end, if they are known.
static bpar_range guess_columns(const void *table, long begin, long end)
{
    const void *row = bpar_table_entry(table, begin);
    bpar_range object = bpar_extent_from(row);
    long spacing = end - begin > 1 ? (long)bpar_table_entry(table, begin + 1) - (long)row : 0;
    return spacing > 0 && spacing < object.high ? (bpar_range){0, spacing} : object;
}

// Later nests often touch more of a table. Guessing its size from the objects' saves moving it.
// Only the rows that `touched` names are sure to exist.
static capacity guess(const bpar_array *array, const bpar_box *touched, capacity wanted)
{
    int last = array->tables - 1;
    const void *table = last ? bpar_table_entry(array->base, touched->begin[0]) : array->base;
    bpar_box rows = wanted.subscripts;
    if (!table || !widen_to_table(&rows, last, table))
        return wanted;
    bpar_range object = guess_columns(table, touched->begin[last], touched->end[last]);
    if (object.low != 0 || object.high >= BOLDEST_GUESS * (wanted.columns.high + ROW_ALIGNMENT))
        return wanted;
    if (last)
        widen_to_table(&rows, 0, array->base);
    return rows_in(&rows) > (double)MOST_ROWS
               ? wanted
               : (capacity){rows, bpar_range_hull(wanted.columns, object)};
}

static bpar_row_form form_for(const bpar_array *array, const capacity *room)
{
    const bpar_box *rows = &room->subscripts;
    long unit = array->stride[array->tables];
    bool is_short = room->columns.high - room->columns.low <= LONGEST_SHORT_ROW;
    long alignment = is_short ? SHORT_ROW_ALIGNMENT : ROW_ALIGNMENT;
    unit *= alignment / bpar_gcd(unit, alignment);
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
    bpar_allocation *self = bpar_track_new(array->base);
    long rows = bpar_row_count(&form), pitches[] = {form.count[1] * form.pitch, form.pitch};
    self->outline = (bpar_outline){{0, rows * form.pitch}, bpar_shape_flat(0), .form = form};
    bpar_shape_refine(&self->outline.shape, 0, pitches, 2);
    self->table = BPAR_NEW(bpar_table, 1);
    *self->table = (bpar_table){.rows = bpar_rows_new(&form),
                                .columns = room->columns,
                                .guessed = guessed,
                                .in_all = {-BPAR_UNBOUNDED, BPAR_UNBOUNDED}};
    return self;
}

// Consecutive rows of an allocation, and the program's pointers to them.
typedef struct {
    long first, count;
    char *const *pointers;
} row_run;

// Returns false if the row cannot be had. It may be taken from a place outside the run.
static bool clear_way(bpar_allocation *self, const row_run *run, bpar_range row)
{
    for (bpar_stretch other; (other = bpar_stretch_in(row)).allocation;) {
        bool has_moved = other.allocation == self && other.range.low <= row.low &&
                         (other.row < run->first || other.row >= run->first + run->count);
        if (has_moved)
            bpar_detach_row(self, other.row, true);
        else if (other.allocation == self || self->table->guessed)
            return false;
        else
            bpar_evict(other.allocation);
    }
    return true;
}

static bool attach(bpar_allocation *self, const row_run *run, long index)
{
    bpar_table *table = self->table;
    char *row = run->pointers[index];
    if (!row || !clear_way(self, run, bpar_range_moved(table->columns, (long)row)))
        return false;
    bpar_allocation_add_row(self, run->first + index, row);
    bpar_range object = bpar_extent_from(row);
    table->in_all = bpar_range_common(table->in_all, object);
    table->in_any = bpar_range_hull(table->in_any, object);
    return true;
}

// Rows may have changed places.
static bool follow_pointers(bpar_allocation *self, const row_run *run)
{
    char **rows = self->table->rows.rows + run->first;
    if (memcmp((void *)rows, (const void *)run->pointers, run->count * POINTER) != 0)
        for (long i = 0; i < run->count; i++)
            if (rows[i] && rows[i] != run->pointers[i])
                bpar_detach_row(self, run->first + i, true);
    if (self->table->attached == bpar_row_count(&self->outline.form))
        return true;
    for (long i = 0; i < run->count; i++)
        if (!rows[i] && !attach(self, run, i))
            return false;
    return true;
}

static bool follow_table(bpar_allocation *self, const void *table, long first_row, long begin,
                         long end)
{
    bpar_range entries = entries_of(table, begin, end);
    bpar_take_range(entries, false);
    return table &&
           follow_pointers(self, &(row_run){first_row, end - begin, (char *const *)entries.low});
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

static bpar_box rows_of(const bpar_array *array, const bpar_box *subscripts)
{
    bpar_box rows = BPAR_UNIT_BOX;
    for (int dim = 0; dim < array->tables; dim++) {
        rows.begin[dim] = subscripts->begin[dim];
        rows.end[dim] = subscripts->end[dim];
    }
    return rows;
}

bpar_allocation *bpar_track_table(const bpar_array *array, const bpar_box *subscripts,
                                  bpar_range columns)
{
    bpar_box rows = rows_of(array, subscripts);
    capacity wanted = {rows, columns};
    bpar_allocation *self = table_at(array);
    capacity room = self ? capacity_of(self) : wanted;
    if (self && !has_room(&room, &wanted)) {
        bpar_evict(self);
        self = NULL;
        bpar_box_enclose(&room.subscripts, &rows);
        room.columns = bpar_range_hull(room.columns, columns);
    }
    if (rows_in(&room.subscripts) > (double)MOST_ROWS)
        return NULL;
    if (!self) {
        room = guess(array, &rows, room);
        self = new_table(array, &room, !bpar_range_holds(columns, room.columns));
    }
    self = filled(self, array, &rows);
    return self ? self : filled(new_table(array, &wanted, false), array, &rows);
}

bpar_toll bpar_table_toll(const bpar_array *array, const bpar_box *subscripts)
{
    bpar_box rows = rows_of(array, subscripts);
    const bpar_allocation *self = table_at(array);
    double missing = rows_in(&rows) - (self ? (double)self->table->attached : 0);
    double planes = array->tables > 1 ? (double)bpar_box_width(&rows, 0) : 0;
    return (bpar_toll){missing > 0 ? missing * ATTACHING_SECONDS : 0,
                       rows_in(&rows) * COMPARING_SECONDS + planes * PLANE_SECONDS};
}

double bpar_tolls_lost(void)
{
    return (double)bpar_lost_rows * ATTACHING_SECONDS;
}
