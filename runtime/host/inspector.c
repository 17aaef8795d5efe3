// The host reads the indices, and keeps what it found until they are written. Reading them costs a
// pass over memory, so it waits until sending the whole array instead has cost as much.
#include "host/inspector.h"

#include "base/allocate.h"
#include "engine/work.h"
#include "host/custody.h"
#include "host/settings.h"
#include "host/tracking.h"
#include "host/watch.h"
#include "schedule/footprint.h"
#include "schedule/memo.h"

#include <stdint.h>
#include <string.h>

enum { SLICES_PER_RANK = 32, MOST_SLICES = 2048, SLICES_PER_STRAY = 8 };

static const bpar_bounds NO_INDICES = {BPAR_UNBOUNDED, -BPAR_UNBOUNDED};

// The indices that a step reads through one touch.
typedef struct {
    const bpar_draft *draft;
    const bpar_touch *touch;
    const bpar_box *domain;
    bpar_view view;
    bool is_signed;
    long slices, width;
    const bpar_bounds *window; // if not NULL, other indices are passed over
} source;

typedef struct {
    long ticket;  // of the watch on the indices, or 0
    double spent; // bytes sent for want of an inspection
    bpar_bounds_vector slices;
    bpar_bounds_vector neighbours, strays; // the slices in two parts, or empty
} findings;

static bpar_bounds joined(bpar_bounds a, bpar_bounds b)
{
    return (bpar_bounds){bpar_min(a.low, b.low), bpar_max(a.high, b.high)};
}

#define SCAN_AS(type)                                                                              \
    do {                                                                                           \
        const type *values = (const type *)address;                                                \
        type low = values[0], high = low;                                                          \
        for (long i = 1; i < count; i++) {                                                         \
            low = values[i] < low ? values[i] : low;                                               \
            high = values[i] > high ? values[i] : high;                                            \
        }                                                                                          \
        return (bpar_bounds){(long)low, (long)high};                                               \
    } while (0)

// The common case has its own vector code, chosen when the program starts.
#if defined(__x86_64__)
__attribute__((target_clones("avx2", "default")))
#endif
static bpar_bounds
scan_ints(long address, long count)
{
    const int32_t *indices = (const int32_t *)address;
    int32_t least = indices[0], most = least;
    // A count of whole vectors, which compilers vectorise even at -O2.
    long whole = (count - 1) & -16L;
    for (long i = 0; i < whole; i++) {
        least = indices[i] < least ? indices[i] : least;
        most = indices[i] > most ? indices[i] : most;
    }
    bpar_bounds found = {least, most};
    for (long i = whole; i < count; i++)
        found = joined(found, (bpar_bounds){indices[i], indices[i]});
    return found;
}

static bpar_bounds scan_run(long address, long count, long size, bool is_signed)
{
    if (size == 4 && is_signed)
        return scan_ints(address, count);
    if (size == 4)
        SCAN_AS(uint32_t);
    if (size == 2 && is_signed)
        SCAN_AS(int16_t);
    if (size == 2)
        SCAN_AS(uint16_t);
    if (size == 1 && is_signed)
        SCAN_AS(int8_t); // NOLINT(bugprone-signed-char-misuse,cert-str34-c)
    if (size == 1)
        SCAN_AS(uint8_t);
    // Subscripts wrap at this width, so unsigned ones act as signed.
    SCAN_AS(int64_t);
}

static bpar_bounds scan_window(const source *self, long address, long count, long size)
{
    bpar_bounds found = NO_INDICES;
    for (long i = 0; i < count; i++) {
        bpar_bounds index = scan_run(address + i * size, 1, size, self->is_signed);
        if (self->window->low <= index.low && index.low <= self->window->high)
            found = joined(found, index);
    }
    return found;
}

static bpar_bounds scan(const source *self, const bpar_strided *bytes, int dim, long start)
{
    long size = self->view.stride[self->view.dims - 1];
    if (dim == bytes->dims) {
        long low = bpar_max(start, self->view.low),
             high = bpar_min(start + bytes->bytes, self->view.high);
        return high - low < size ? NO_INDICES
               : self->window    ? scan_window(self, low, (high - low) / size, size)
                                 : scan_run(low, (high - low) / size, size, self->is_signed);
    }
    bpar_bounds found = NO_INDICES;
    for (long i = 0; i < bytes->count[dim]; i++)
        found = joined(found, scan(self, bytes, dim + 1, start + i * bytes->stride[dim]));
    return found;
}

static bpar_box slice_subscripts(const source *self, long slice)
{
    bpar_box block = *self->domain;
    block.begin[0] += slice * self->width;
    block.end[0] = bpar_min(block.begin[0] + self->width, block.end[0]);
    return bpar_spans_range(self->touch->spans, self->view.dims, self->draft->bounds.items, &block);
}

static bpar_range hull_of(const source *self)
{
    bpar_box subscripts = bpar_touch_extent(self->touch, self->view.dims);
    if (bpar_box_empty(&subscripts))
        return (bpar_range){0};
    bpar_strided bytes = bpar_view_bytes(&self->view, &subscripts);
    return bpar_range_common((bpar_range){bytes.start, bpar_strided_end(&bytes)},
                             (bpar_range){self->view.low, self->view.high});
}

static bpar_bounds scan_slice(source self, long slice, bpar_bounds window)
{
    bpar_box subscripts = slice_subscripts(&self, slice);
    bpar_strided bytes = bpar_view_bytes(&self.view, &subscripts);
    self.window = &window;
    return scan(&self, &bytes, 0, bytes.start);
}

static bool is_wide(bpar_bounds part, bpar_bounds all)
{
    return (double)part.high - (double)part.low > ((double)all.high - (double)all.low) * 3 / 4;
}

// A table of neighbours on a ring or a torus points from each end to the other.
static void find_strays(const source *self, findings *found)
{
    bpar_bounds all = NO_INDICES, *slices = found->slices.items;
    long wide = 0;
    BPAR_EACH (slice, &found->slices)
        all = joined(all, *slice);
    BPAR_EACH (slice, &found->slices)
        wide += is_wide(*slice, all);
    found->neighbours.count = found->strays.count = 0;
    if (!wide || wide * SLICES_PER_STRAY > self->slices || all.low > all.high)
        return;
    long middle = all.low / 2 + all.high / 2;
    for (long slice = 0; slice < self->slices; slice++) {
        bpar_bounds parts[] = {slices[slice], NO_INDICES};
        if (is_wide(slices[slice], all)) {
            bool is_low = slices[self->slices / 4].low > slices[self->slices * 3 / 4].low
                              ? 2 * slice >= self->slices
                              : 2 * slice < self->slices;
            parts[!is_low] = scan_slice(*self, slice, (bpar_bounds){all.low, middle});
            parts[is_low] = scan_slice(*self, slice, (bpar_bounds){middle + 1, all.high});
        }
        BPAR_PUSH(&found->neighbours, parts[0]);
        BPAR_PUSH(&found->strays, parts[1]);
    }
}

static void read_indices(const source *self, findings *found)
{
    bpar_range hull = hull_of(self);
    bpar_take_range(hull, false);
    found->slices.count = 0;
    found->spent = 0;
    bpar_box previous = {0};
    bpar_bounds range = NO_INDICES;
    for (long slice = 0; slice < self->slices; slice++) {
        bpar_box subscripts = slice_subscripts(self, slice);
        if (bpar_box_empty(&subscripts)) {
            range = NO_INDICES;
        } else if (memcmp(&subscripts, &previous, sizeof previous) != 0) {
            bpar_strided bytes = bpar_view_bytes(&self->view, &subscripts);
            range = scan(self, &bytes, 0, bytes.start);
        }
        previous = subscripts;
        BPAR_PUSH(&found->slices, range);
    }
    find_strays(self, found);
    found->ticket = bpar_may_be_scalar(&self->view, hull) ? 0 : bpar_watch(hull);
}

static void release_findings(void *value)
{
    findings *self = value;
    BPAR_RELEASE(&self->slices);
    BPAR_RELEASE(&self->neighbours);
    BPAR_RELEASE(&self->strays);
    free(value);
}

static findings *findings_for(const source *self)
{
    static bpar_memo memo = {.release = release_findings};
    static bpar_bytes bytes;
    bpar_view view = self->view;
    view.slot = self->is_signed;
    bytes.count = 0;
    bpar_bytes_append(&bytes, &view, sizeof view);
    bpar_bytes_append(&bytes, self->domain, sizeof *self->domain);
    bpar_bytes_append(&bytes, self->touch->spans, sizeof self->touch->spans);
    for (const bpar_span *span = self->touch->spans; span < self->touch->spans + view.dims; span++)
        if (span->via)
            bpar_bytes_append(&bytes, &self->draft->bounds.items[span->via],
                              self->slices * (long)sizeof(bpar_bounds));
    bpar_memo_key key = {bytes.items, bytes.count, NULL, 0};
    findings *found = bpar_memo_find(&memo, &key);
    if (!found)
        bpar_memo_store(&memo, &key, found = BPAR_NEW(findings, 1));
    return found;
}

static bool nest_writes(const bpar_nest *nest, int array)
{
    for (const bpar_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        for (int i = 0; i < step->access_count; i++)
            if (step->accesses[i].array == array && step->accesses[i].mode != BPAR_READ)
                return true;
    return false;
}

static bool find_source(const bpar_draft *draft, int access, source *self)
{
    const bpar_pattern *pattern = BPAR_LAST(&draft->patterns);
    const bpar_touch *touch = &draft->touches.items[pattern->first_touch + access];
    const bpar_use *use = &draft->uses.items[touch->view];
    const bpar_array *array = use->array;
    long size = array->stride[array->dims - 1], iterations = bpar_box_width(&pattern->domain, 0);
    long slices = bpar_min((long)SLICES_PER_RANK * bpar_settings.machine.ranks, MOST_SLICES);
    *self = (source){draft,
                     touch,
                     &pattern->domain,
                     bpar_array_view(array, 0, (long)array->base),
                     array->flags & BPAR_SIGNED,
                     .width = bpar_ceil_divide(iterations, slices)};
    self->slices = bpar_ceil_divide(iterations, self->width);
    if (!bpar_range_empty(use->limits))
        self->view.low = use->limits.low, self->view.high = use->limits.high;
    return !array->tables && array->flags & (BPAR_SIGNED | BPAR_UNSIGNED) && size <= 8 &&
           !(size & (size - 1)) && !nest_writes(draft->nest, touch->view);
}

// The bytes that a span covers without an inspection, or 0 if that would refuse the nest.
static double bytes_without(const bpar_array *array, const bpar_span *span, int dim)
{
    if (dim > array->tables)
        return (double)array->stride[dim - 1];
    if (span->min > -BPAR_UNBOUNDED && span->max < BPAR_UNBOUNDED)
        return ((double)span->max - (double)span->min + 1) * (double)array->stride[dim];
    bpar_range object = bpar_extent_of(array, (long)array->base).range;
    return array->tables ? 0 : (double)(object.high - object.low);
}

static bool worth_reading(const source *self, findings *found, double bytes)
{
    bpar_range indices = hull_of(self);
    found->spent += bytes * (bpar_settings.machine.ranks - 1);
    return bytes == 0 || 2 * found->spent >= (double)(indices.high - indices.low) ||
           bpar_settings.machine.always;
}

static long shifted(long index, long offset)
{
    if (offset <= -BPAR_UNBOUNDED || offset >= BPAR_UNBOUNDED)
        return offset;
    return bpar_max(-BPAR_UNBOUNDED, bpar_min(index, BPAR_UNBOUNDED)) + offset;
}

static void narrow(bpar_draft *draft, const source *self, const bpar_bounds_vector *slices,
                   const bpar_span *given, bpar_span *span)
{
    bpar_bounds all = NO_INDICES;
    BPAR_PUSH(&draft->bounds, (bpar_bounds){self->domain->begin[0], self->width});
    span->via = (int)draft->bounds.count;
    BPAR_EACH (slice, slices) {
        bpar_bounds range = {shifted(slice->low, given->low), shifted(slice->high, given->high)};
        if (slice->low > slice->high)
            range = NO_INDICES;
        BPAR_PUSH(&draft->bounds, range);
        all = joined(all, range);
    }
    span->min = bpar_max(span->min, all.low);
    span->max = bpar_min(span->max, all.high);
}

bool bpar_inspect(bpar_draft *draft, const bpar_step *step, int number, int dim, bpar_span *strays)
{
    const bpar_access *access = &step->accesses[number];
    bpar_span *span = &BPAR_LAST(&draft->touches)->spans[dim];
    source self;
    if (!find_source(draft, access->spans[dim].via - 1, &self))
        return false;
    findings *found = findings_for(&self);
    if (!bpar_watch_holds(found->ticket)) {
        if (!worth_reading(&self, found,
                           bytes_without(&draft->nest->arrays[access->array], span, dim)))
            return false;
        read_indices(&self, found);
    }
    bool is_parted = strays && found->strays.count;
    narrow(draft, &self, is_parted ? &found->neighbours : &found->slices, &access->spans[dim],
           span);
    if (is_parted)
        narrow(draft, &self, &found->strays, &access->spans[dim], strays);
    return is_parted;
}
