#include "host/allocation.h"

#include "base/allocate.h"
#include "engine/orders.h"
#include "host/settings.h"
#include "memory/balloon.h"
#include "memory/extents.h"

#include <math.h>
#include <string.h>

enum {
    SPARE_FRAGMENTS = 24,
    LEAST_ZERO_ROW_BYTES = 8192,
    MOST_ZERO_RUNS = 8,
    LEAST_RANKS_TO_SAVE_MEMORY = 4
};

// Workers reserve this much more, at least, on each side of a hull that may grow.
static const long LEAST_SLACK = 256L << 20;
// Huge pages save kernels about a tenth of their time, and changing to them takes 1.7 ns a byte.
static const double MERGING_PAYS_AT_SECONDS_PER_BYTE = 1.7e-8;
// MPI copies scattered rows twice, through small buffers.
static const double SCATTERED_SECONDS_PER_BYTE = 3e-10, ROW_SECONDS = 5e-9;

bpar_allocation_vector bpar_allocations;
long bpar_tracked_count, bpar_shared_count, bpar_small_count;
static bpar_int_vector spare_identities;
static bpar_range_set stretches;

bpar_allocation *bpar_allocation_new(void)
{
    if (!spare_identities.count) {
        BPAR_PUSH(&spare_identities, (int)bpar_allocations.count);
        BPAR_PUSH(&bpar_allocations, NULL);
    }
    bpar_allocation *self = BPAR_NEW(bpar_allocation, 1);
    self->identity = spare_identities.items[--spare_identities.count];
    self->untouched = -1;
    bpar_tracked_count++;
    bpar_small_count++;
    return bpar_allocations.items[self->identity] = self;
}

bool bpar_allocation_is_small(const bpar_allocation *self)
{
    return !self->whole || self->outline.range.high - self->outline.range.low < BPAR_SMALL_BYTES;
}

void bpar_allocation_set_range(bpar_allocation *self, bpar_range range, bool whole)
{
    bpar_small_count -= bpar_allocation_is_small(self);
    bpar_ranges_remove(&stretches, self->outline.range);
    bpar_ranges_insert(&stretches, (bpar_entry){range, self->identity, 0});
    self->outline.range = range;
    self->whole = whole;
    bpar_small_count += bpar_allocation_is_small(self);
}

static void unshare(bpar_allocation *self)
{
    if (!bpar_allocation_state(self))
        return;
    bpar_order_drop(self->identity);
    bpar_shared_count--;
    self->untouched = self->dragged_bytes = 0;
    self->most_fragments = 0;
    if (self->table)
        self->table->vacated = (bpar_range){0};
}

static void free_table(bpar_table *table, long rows)
{
    for (long row = rows - 1; row >= 0 && table->attached; row--)
        bpar_ranges_remove(&stretches, bpar_row_range(table, row));
    bpar_rows_release(&table->rows);
    free(table);
}

void bpar_allocation_forget(bpar_allocation *self)
{
    unshare(self);
    if (self->table)
        free_table(self->table, bpar_row_count(&self->outline.form));
    else
        bpar_ranges_remove(&stretches, self->outline.range);
    bpar_allocations.items[self->identity] = NULL;
    BPAR_PUSH(&spare_identities, self->identity);
    bpar_tracked_count--;
    bpar_small_count -= bpar_allocation_is_small(self);
    free(self);
}

void bpar_allocation_expect_work(bpar_allocation *self, double seconds)
{
    long bytes = self->outline.range.high - self->outline.range.low;
    self->rewriting_seconds += bpar_range_empty(self->queued_writes) ? 0 : seconds;
    if (self->rewriting_seconds < (double)bytes * MERGING_PAYS_AT_SECONDS_PER_BYTE)
        return;
    self->rewriting_seconds = -INFINITY;
    if (!self->table && bpar_balloon_matters(bytes))
        bpar_pages_merge(self->outline.range);
}

double bpar_allocation_handling(const bpar_allocation *self)
{
    return self->table ? SCATTERED_SECONDS_PER_BYTE + ROW_SECONDS / (double)self->outline.form.pitch
                       : 0;
}

// ---- Stretches ----

bpar_stretch bpar_stretch_in(bpar_range range)
{
    const bpar_entry *found = bpar_ranges_find(&stretches, range);
    if (!found)
        return (bpar_stretch){0};
    bpar_allocation *owner = bpar_allocations.items[found->owner];
    const bpar_row_form *form = &owner->outline.form;
    long row = found->part;
    long offset =
        owner->table ? row * form->pitch - form->low - (long)owner->table->rows.rows[row] : 0;
    return (bpar_stretch){found->range, owner, offset, row};
}

bpar_range bpar_row_range(const bpar_table *table, long number)
{
    const char *row = table->rows.rows[number];
    return row ? bpar_range_moved(table->columns, (long)row) : (bpar_range){0};
}

// A row that has died must be the host's before anything is fetched, since it has no place there.
static void claim_vacated(bpar_allocation *self)
{
    if (!self->table || bpar_range_empty(self->table->vacated))
        return;
    bpar_box_vector boxes = {0};
    bpar_range *vacated = &self->table->vacated;
    bpar_shape_range(&bpar_allocation_state(self)->shape, vacated->low, vacated->high, &boxes);
    *vacated = (bpar_range){0};
    bpar_allocation_take(self, &boxes, BPAR_TO_OVERWRITE);
    BPAR_RELEASE(&boxes);
}

void bpar_allocation_add_row(bpar_allocation *self, long number, char *row)
{
    claim_vacated(self);
    self->table->rows.rows[number] = row;
    self->table->attached++;
    bpar_ranges_insert(
        &stretches, (bpar_entry){bpar_row_range(self->table, number), self->identity, (int)number});
}

// Programs free rows in order, so one claim serves for many.
static void vacate(bpar_allocation *self, bpar_range row)
{
    bpar_range *vacated = &self->table->vacated;
    if (row.low != vacated->high && row.high != vacated->low)
        claim_vacated(self);
    *vacated = bpar_range_hull(*vacated, row);
}

void bpar_allocation_remove_row(bpar_allocation *self, long number)
{
    long pitch = self->outline.form.pitch;
    if (bpar_allocation_state(self))
        vacate(self, (bpar_range){number * pitch, (number + 1) * pitch});
    bpar_ranges_remove(&stretches, bpar_row_range(self->table, number));
    self->table->rows.rows[number] = NULL;
    self->table->attached--;
}

// ---- Sharing ----

// Empty unless the row is on the heap, and may be all zeros.
static bpar_range promising_row(const bpar_table *table, long number)
{
    bpar_range row = bpar_row_range(table, number);
    bpar_extent extent = bpar_extent_at(row.low);
    return extent.starts_zeroed && bpar_range_holds(extent.range, row) ? row : (bpar_range){0};
}

// Each row shares a page with malloc's own words, so rows count as untouched if they are zero.
static void find_zero_rows(const bpar_allocation *self, bpar_range_vector *runs)
{
    long pitch = self->outline.form.pitch, first = bpar_ceil_divide(self->queued.low, pitch);
    long count = bpar_max(0, self->queued.high / pitch - first);
    bpar_range *rows = BPAR_NEW(bpar_range, count);
    bool *zero = BPAR_NEW(bool, count);
    for (long i = 0; i < count; i++)
        rows[i] = promising_row(self->table, first + i);
    bpar_pages_find_zeros(rows, count, zero);
    for (long i = 0; i < count; i++)
        if (zero[i] && runs->count && BPAR_LAST(runs)->high == (first + i) * pitch)
            BPAR_LAST(runs)->high += pitch;
        else if (zero[i] && runs->count < MOST_ZERO_RUNS)
            BPAR_PUSH(runs, (bpar_range){(first + i) * pitch, (first + i + 1) * pitch});
    free(zero);
    free(rows);
}

// Serial code may be about to write what it has acquired, but that is never within the queue's
// hull.
static bpar_range_vector untouched_runs(const bpar_allocation *self)
{
    bpar_range_vector runs = {0};
    if (!self->table)
        bpar_pages_untouched(self->queued, &runs);
    else if (self->outline.form.pitch >= LEAST_ZERO_ROW_BYTES)
        find_zero_rows(self, &runs);
    return runs;
}

double bpar_allocation_untouched(bpar_allocation *self)
{
    if (self->untouched >= 0)
        return self->untouched;
    bpar_range_vector runs = untouched_runs(self);
    long bytes = 0;
    BPAR_EACH (run, &runs)
        bytes += run->high - run->low;
    BPAR_RELEASE(&runs);
    return self->untouched = (double)bytes / (double)(self->queued.high - self->queued.low);
}

// Whether the layout gives ranks pieces so short that huge pages would hold mostly others' data.
// An array without a layout is read in parts that may be columns.
static bool finely_cut(const bpar_layout *layout)
{
    if (bpar_settings.machine.ranks < LEAST_RANKS_TO_SAVE_MEMORY)
        return false;
    for (int k = 0; bpar_layout_exists(layout) && k < BPAR_TEMPLATE_DIMS; k++)
        if (bpar_template_cuts(&layout->template, k) &&
            layout->template.placement.block[k] * layout->view.stride[layout->dim[k]] <
                2L * BPAR_HUGE_PAGE)
            return true;
    return !bpar_layout_exists(layout);
}

void bpar_allocation_lend_rows(const bpar_allocation *self)
{
    bpar_replica *replica = bpar_replica_of(self->identity);
    replica->outline.form = self->outline.form;
    if (self->table)
        replica->rows = self->table->rows;
}

static void introduce(bpar_allocation *self)
{
    bpar_outline outline = self->outline;
    long bytes = outline.range.high - outline.range.low;
    outline.huge = bytes >= 2L * BPAR_HUGE_PAGE && !finely_cut(&self->layout);
    if (!self->table && !outline.huge)
        bpar_pages_advise(outline.range, false);
    long slack = self->whole || self->table ? 0 : bpar_max(bytes, LEAST_SLACK);
    outline.range = (bpar_range){outline.range.low - slack, outline.range.high + slack};
    bpar_order_define(self->identity, &outline);
    bpar_shared_count++;
    bpar_allocation_lend_rows(self);
    bpar_range_vector runs =
        bpar_allocation_zeroed(self) ? untouched_runs(self) : (bpar_range_vector){0};
    BPAR_EACH (run, &runs)
        bpar_order_blank(self->identity, *run);
    BPAR_RELEASE(&runs);
}

void bpar_allocation_share(bpar_allocation *self)
{
    const bpar_replica *replica = bpar_replica_of(self->identity);
    if (replica->state && !bpar_range_holds(replica->outline.range, self->outline.range))
        bpar_allocation_recall(self);
    if (!replica->state)
        introduce(self);
    else if (memcmp(&replica->outline.shape, &self->outline.shape, sizeof(bpar_shape)) != 0)
        bpar_order_define(self->identity, &self->outline);
}

long bpar_allocation_take(bpar_allocation *self, const bpar_box_vector *boxes, bpar_purpose purpose)
{
    long fetched = 0;
    claim_vacated(self);
    for (long i = 0; i < boxes->count && purpose & BPAR_TO_READ; i++)
        if (!bpar_coherence_valid(bpar_allocation_state(self), &boxes->items[i]))
            fetched += bpar_coherence_shortfall(bpar_allocation_state(self), 0, &boxes->items[i])
                           .from_workers;
    if (fetched)
        bpar_order_fetch(self->identity, boxes);
    for (long i = 0; i < boxes->count && purpose & BPAR_TO_OVERWRITE; i++)
        if (!bpar_coherence_exclusive(bpar_allocation_state(self), &boxes->items[i]))
            bpar_order_claim(self->identity, &boxes->items[i]);
    return fetched;
}

void bpar_allocation_recall(bpar_allocation *self)
{
    if (!bpar_allocation_state(self))
        return;
    bpar_box abroad = bpar_coherence_abroad(bpar_allocation_state(self));
    if (!bpar_box_empty(&abroad))
        bpar_allocation_take(self, &(const bpar_box_vector){&abroad, 1, 1}, BPAR_TO_READ);
    unshare(self);
}

double bpar_allocation_bytes_abroad(const bpar_allocation *self)
{
    const bpar_coherence *state = bpar_allocation_state(self);
    bpar_box abroad = state ? bpar_coherence_abroad(state) : (bpar_box){0};
    return bpar_box_empty(&abroad)
               ? 0
               : (double)bpar_coherence_shortfall(state, 0, &abroad).from_workers;
}

// ---- Tidying ----

// Settling moves bytes that no nest has touched, and those must exist.
static bool can_settle(const bpar_allocation *self)
{
    const bpar_table *table = self->table;
    return bpar_layout_exists(&self->layout) &&
           (!table || (table->attached == bpar_row_count(&self->outline.form) &&
                       bpar_range_holds(table->in_all, table->columns)));
}

static long fragments_of(const bpar_allocation *self)
{
    bpar_coherence *state = bpar_allocation_state(self);
    return state ? bpar_coherence_fragments(state) : 0;
}

static long usual_fragments(const bpar_allocation *self)
{
    double cells =
        bpar_layout_exists(&self->layout) ? bpar_template_size(&self->layout.template) : 1;
    return 3 * bpar_max((long)cells, bpar_settings.machine.ranks) + SPARE_FRAGMENTS;
}

void bpar_allocation_tidy(bpar_allocation *self)
{
    if (fragments_of(self) <= bpar_max(usual_fragments(self), self->most_fragments))
        return;
    bpar_box abroad = bpar_coherence_abroad(bpar_allocation_state(self));
    if (can_settle(self) && !bpar_box_empty(&abroad)) {
        bpar_layout layout = self->layout;
        layout.view.low = self->outline.range.low, layout.view.high = self->outline.range.high;
        bpar_order_settle(self->identity, &layout, &abroad);
    }
    self->most_fragments = 2 * fragments_of(self);
    bpar_allocation_limit_fragments(self);
}

void bpar_allocation_limit_fragments(bpar_allocation *self)
{
    if (fragments_of(self) > 8 * usual_fragments(self))
        bpar_allocation_recall(self);
}
