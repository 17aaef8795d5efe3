// Turns a nest's steps into patterns, and its accesses into touches with finite subscripts.
#include "engine/kernels.h"
#include "host/draft.h"
#include "host/inspector.h"
#include "host/settings.h"
#include "host/tables.h"
#include "host/tracking.h"
#include "schedule/footprint.h"
#include "schedule/pattern.h"
#include "schedule/tiles.h"

#include <string.h>

// Subscripts of `dim` that leave no byte within `limits` go. Inner dimensions are finite.
static bool cut_to(bpar_span *spans, const bpar_array *array, int dim, bpar_range limits)
{
    bpar_range inner = {0, array->stride[array->dims - 1]};
    for (int later = dim + 1; later < array->dims; later++) {
        inner.low += spans[later].min * array->stride[later];
        inner.high += spans[later].max * array->stride[later];
    }
    long min = bpar_floor_divide(limits.low - inner.high, array->stride[dim]) + 1;
    long max = bpar_ceil_divide(limits.high - inner.low, array->stride[dim]) - 1;
    bool cuts = spans[dim].min < min || spans[dim].max > max;
    spans[dim].min = bpar_max(spans[dim].min, min);
    spans[dim].max = bpar_min(spans[dim].max, max);
    return cuts;
}

static bpar_range from(const void *pointer, bpar_range range)
{
    return (bpar_range){range.low - (long)pointer, range.high - (long)pointer};
}

// A base before or after its own object may lie in a neighbour, and clipping to that would be
// wrong.
static bool belongs_elsewhere(const bpar_array *array, const bpar_span *span, bpar_range object)
{
    if (array->object || !bpar_span_bounded(span) || !bpar_span_near(span, array->stride[0]))
        return false;
    long middle = (long)array->base + (span->min + span->max) / 2 * array->stride[0];
    bpar_range other = bpar_extent_at(middle).range;
    bool at_edge = object.high - (long)array->base <= 2 * array->stride[0] ||
                   ((long)array->base == object.low && span->max < 0);
    return at_edge && other.low != object.low;
}

static bool clip_flat(bpar_use *use, bpar_span *spans)
{
    const bpar_array *array = use->array;
    if (bpar_range_empty(use->limits))
        use->limits = bpar_extent_of(array, (long)array->base).range;
    if (bpar_range_empty(use->limits) || belongs_elsewhere(array, spans, use->limits))
        return false;
    cut_to(spans, array, 0, from(array->base, use->limits));
    return true;
}

// The subscripts of the pointers that lie within `bytes` of a table.
static bpar_range entries_within(bpar_range bytes)
{
    long size = sizeof(void *);
    return (bpar_range){bpar_ceil_divide(bytes.low, size), bpar_floor_divide(bytes.high, size)};
}

static bpar_range part_within(const bpar_span *span, bpar_range entries)
{
    return bpar_range_common((bpar_range){span->min, span->max + 1}, entries);
}

static void set_span(bpar_span *span, bpar_range subscripts)
{
    span->min = subscripts.low, span->max = subscripts.high - 1;
}

// The second subscript must lose the same in every plane.
static bool clip_planes(const bpar_array *array, bpar_span *spans)
{
    bpar_range common = {0};
    for (long plane = spans[0].min; plane <= spans[0].max; plane++) {
        bpar_range object = bpar_extent_from(bpar_table_entry(array->base, plane));
        bpar_range own = part_within(&spans[1], entries_within(object));
        common = plane == spans[0].min ? own : common;
        if (bpar_range_empty(own) || own.low != common.low || own.high != common.high)
            return false;
    }
    set_span(&spans[1], common);
    return true;
}

// Rows are clipped to the first one's object. That they are all alike is checked once they are
// known, which takes a touch that is not empty.
static bool clip_table(bpar_use *use, bpar_span *spans)
{
    const bpar_array *array = use->array;
    bpar_range table = from(array->base, bpar_extent_of(array, (long)array->base).range);
    if (bpar_range_empty(table))
        return false;
    set_span(spans, part_within(spans, entries_within(table)));
    if (spans[0].min > spans[0].max)
        return true;
    if (array->tables > 1 && !clip_planes(array, spans))
        return false;
    if (bpar_range_empty(use->limits)) {
        const void *row = array->base;
        for (int dim = 0; dim < array->tables; dim++)
            row = bpar_table_entry(row, spans[dim].min);
        use->limits = bpar_extent_from(row);
    }
    if (bpar_range_empty(use->limits))
        return false;
    use->clipped |= cut_to(spans, array, array->tables, use->limits);
    return !bpar_spans_empty(spans, array->dims);
}

static bool clip(bpar_use *use, bpar_span *spans)
{
    const bpar_array *array = use->array;
    bpar_range whole[BPAR_MAX_DIMS] = {0};
    for (int dim = 0; dim < array->dims; dim++)
        whole[dim] = (bpar_range){spans[dim].min, spans[dim].max + 1};
    bool fits = (array->tables ? clip_table : clip_flat)(use, spans);
    for (int dim = 0; array->flags & BPAR_EAGER && dim < array->dims; dim++)
        fits &= spans[dim].min == whole[dim].low && spans[dim].max + 1 == whole[dim].high;
    return fits;
}

static bool make_finite(bpar_use *use, bpar_span *spans)
{
    const bpar_array *array = use->array;
    bool open = array->flags & BPAR_LOOSE;
    for (int dim = 0; dim <= array->tables; dim++)
        open |= !bpar_span_bounded(&spans[dim]);
    if (!bpar_close_rows(array, spans) || (open && !clip(use, spans)))
        return false;
    for (int dim = 0; dim <= array->tables && !bpar_spans_empty(spans, array->dims); dim++)
        if (!bpar_span_near(&spans[dim], dim < array->tables ? 1 << 16 : array->stride[dim]))
            return false;
    return true;
}

static bool spans_its_object(const bpar_array *array, const bpar_span *span)
{
    bpar_range object = from(array->base, bpar_extent_of(array, (long)array->base).range);
    return !bpar_range_empty(object) && bpar_span_near(span, array->stride[0]) &&
           span->min * array->stride[0] <= object.low &&
           object.high <= (span->max + 1) * array->stride[0];
}

static bool is_sound(const bpar_array *array)
{
    for (int dim = array->tables; dim < array->dims; dim++)
        if (array->stride[dim] <= 0)
            return false;
    return array->base && array->tables < array->dims;
}

static bool holds_indices(const bpar_draft *draft, const bpar_step *step, int number)
{
    for (const bpar_access *it = step->accesses; it < step->accesses + step->access_count; it++)
        for (int dim = 0; dim < draft->nest->arrays[it->array].dims; dim++)
            if (it->spans[dim].via == number + 1)
                return true;
    return false;
}

static bool add_strays(bpar_draft *draft, const bpar_touch *touch, const bpar_span *span)
{
    BPAR_RESERVE(&draft->strays, draft->strays.count + 1);
    bpar_touch *copy = memcpy(&draft->strays.items[draft->strays.count++], touch, sizeof *touch);
    memcpy(copy->spans, span, sizeof *span);
    bpar_use *use = &draft->uses.items[touch->view];
    return bpar_spans_empty(copy->spans, use->array->dims) || make_finite(use, copy->spans);
}

// Dimension 0 comes last, so that a touch for its strays has the others narrowed too.
static bool inspect(bpar_draft *draft, const bpar_step *step, int number)
{
    const bpar_access *access = &step->accesses[number];
    bpar_use *use = &draft->uses.items[access->array];
    const bpar_touch *touch = BPAR_LAST(&draft->touches);
    bpar_span strays;
    memcpy(&strays, touch->spans, sizeof strays);
    bool has_strays = false;
    for (int dim = use->array->dims; dim-- > 0;)
        if (access->spans[dim].via) {
            bool may_part = !dim && access->mode == BPAR_READ &&
                            !(use->array->flags & BPAR_BETWEEN) &&
                            !holds_indices(draft, step, number);
            use->indirect = true;
            has_strays = bpar_inspect(draft, step, number, dim, may_part ? &strays : NULL);
        }
    return !has_strays || add_strays(draft, touch, &strays);
}

static bool add_touch(bpar_draft *draft, const bpar_step *step, int number)
{
    const bpar_access *access = &step->accesses[number];
    bpar_use *use = &draft->uses.items[access->array];
    int dims = use->array->dims;
    BPAR_RESERVE(&draft->touches, draft->touches.count + 1);
    bpar_touch *touch = memset(&draft->touches.items[draft->touches.count++], 0, sizeof *touch);
    touch->view = access->array;
    touch->mode = access->mode;
    for (int dim = 0; dim < dims; dim++)
        bpar_copy_span(&touch->spans[dim], &access->spans[dim], BPAR_LAST(&draft->patterns));
    if (bpar_spans_empty(touch->spans, dims))
        return true;
    if (!is_sound(use->array))
        return false;
    if (access->mode == BPAR_PRIVATE && use->array->flags & BPAR_WHOLE &&
        !spans_its_object(use->array, touch->spans))
        return false;
    return inspect(draft, step, number) &&
           (bpar_spans_empty(touch->spans, dims) || make_finite(use, touch->spans));
}

// Empty touches keep their places until the step is done, since `via` counts accesses.
static void keep_real_touches(bpar_draft *draft, bpar_pattern *pattern)
{
    bpar_touch *touches = draft->touches.items + pattern->first_touch;
    for (long i = 0; pattern->first_touch + i < draft->touches.count; i++) {
        bpar_use *use = &draft->uses.items[touches[i].view];
        if (bpar_spans_empty(touches[i].spans, use->array->dims))
            continue;
        bpar_box subscripts = bpar_touch_extent(&touches[i], use->array->dims);
        bpar_box_enclose(&use->subscripts, &subscripts);
        use->written |= bpar_touch_writes(&touches[i]);
        if (i != pattern->touch_count++)
            memcpy(&touches[pattern->touch_count - 1], &touches[i], sizeof *touches);
    }
    draft->touches.count = pattern->first_touch + pattern->touch_count;
}

static bool add_step(bpar_draft *draft, const bpar_step *step)
{
    bpar_pattern pattern = bpar_pattern_for(step, draft->nest, bpar_kernel_number(step->kernel));
    if (pattern.kernel < 0 || bpar_kept_serial(pattern.kernel))
        return false;
    if (bpar_box_empty(&pattern.domain))
        return true;
    if (pattern.flags & BPAR_COLUMNS_APART &&
        !bpar_pipeline_fills(&pattern, &bpar_settings.machine))
        pattern.order = BPAR_PARALLEL;
    pattern.first_touch = draft->touches.count;
    BPAR_PUSH(&draft->patterns, pattern);
    draft->strays.count = 0;
    for (int number = 0; number < step->access_count; number++)
        if (!bpar_domain_countable(&pattern.domain) || !add_touch(draft, step, number))
            return false;
    BPAR_RESERVE(&draft->touches, draft->touches.count + draft->strays.count);
    BPAR_EACH (touch, &draft->strays)
        memcpy(&draft->touches.items[draft->touches.count++], touch, sizeof *touch);
    keep_real_touches(draft, BPAR_LAST(&draft->patterns));
    return bpar_domain_countable(&pattern.domain);
}

bool bpar_draft_steps(bpar_draft *draft, const bpar_nest *nest)
{
    draft->nest = nest;
    draft->uses.count = draft->touches.count = draft->bounds.count = draft->patterns.count = 0;
    for (int i = 0; i < nest->array_count; i++)
        BPAR_PUSH(&draft->uses, (bpar_use){.array = &nest->arrays[i]});
    for (int i = 0; i < nest->step_count; i++)
        if (!add_step(draft, &nest->steps[i]))
            return false;
    return true;
}
