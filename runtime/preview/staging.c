#include "preview/staging.h"

#include "base/allocate.h"
#include "schedule/footprint.h"
#include "schedule/pattern.h"

#include <string.h>

// The host would clip to the allocation, of which a preview knows the start and perhaps the size.
static void clip_to_object(const bpar_array *array, bpar_span *span)
{
    if (!(array->flags & BPAR_LOOSE) && bpar_span_bounded(span))
        return;
    span->min = bpar_max(span->min, 0);
    if (array->object_bytes)
        span->max =
            bpar_min(span->max, bpar_ceil_divide(array->object_bytes, array->stride[0]) - 1);
}

// Returns false if its subscripts cannot be known.
static bool find_touch(const bpar_array *array, const bpar_access *access,
                       const bpar_pattern *pattern, bpar_touch *touch)
{
    memset(touch, 0, sizeof *touch);
    touch->mode = access->mode;
    bool known = true;
    for (int dim = 0; dim < array->dims; dim++) {
        bpar_copy_span(&touch->spans[dim], &access->spans[dim], pattern);
        known &= !access->spans[dim].via && array->stride[dim] > 0;
    }
    if (bpar_spans_empty(touch->spans, array->dims))
        return true;
    if (!known || !bpar_close_rows(array, touch->spans))
        return false;
    clip_to_object(array, touch->spans);
    for (int dim = 0; dim < array->dims; dim++)
        known &= bpar_span_near(&touch->spans[dim], array->stride[dim]);
    return known;
}

// Its subscripts are empty if any of them cannot be known.
static bpar_staged_array survey(const bpar_nest *nest, int number)
{
    const bpar_array *array = &nest->arrays[number];
    bpar_staged_array staged = {.array = number};
    for (const bpar_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        bpar_pattern pattern = bpar_pattern_for(step, nest, 0);
        for (int i = 0; i < step->access_count && !bpar_box_empty(&pattern.domain); i++) {
            bpar_touch touch;
            if (step->accesses[i].array != number)
                continue;
            if (!find_touch(array, &step->accesses[i], &pattern, &touch))
                return (bpar_staged_array){.array = number};
            if (bpar_spans_empty(touch.spans, array->dims))
                continue;
            bpar_box subscripts = bpar_touch_extent(&touch, array->dims);
            bpar_box_enclose(&staged.subscripts, &subscripts);
            staged.written |= bpar_touch_writes(&touch);
        }
    }
    return staged;
}

// Where a row starts along an inner dimension, so that no row wraps round into the one before.
static long row_start(const bpar_staged_array *staged, int dim)
{
    return dim ? bpar_min(staged->subscripts.begin[dim], 0) : 0;
}

// Rows in tables are laid end to end, as on a worker.
static bool add_array(bpar_staging *self, const bpar_array *array, bpar_staged_array staged)
{
    bpar_view view = bpar_array_view(array, 0, 0);
    for (int dim = array->tables; dim > 0; dim--) {
        bpar_span row = {.max = staged.subscripts.end[dim] - row_start(&staged, dim)};
        if (!bpar_span_near(&row, view.stride[dim]))
            return false;
        view.stride[dim - 1] = view.stride[dim] * bpar_max(row.max, 1);
    }
    bpar_span rows = {.min = staged.subscripts.begin[0], .max = staged.subscripts.end[0]};
    if (!bpar_span_near(&rows, view.stride[0]))
        return false;
    long origin = 0;
    for (int dim = 1; dim < view.dims; dim++)
        origin += row_start(&staged, dim) * view.stride[dim];
    staged.shape = bpar_shape_flat(origin);
    bpar_shape_refine(&staged.shape, origin, view.stride, view.dims - 1);
    view.slot = bpar_chain_slot(&self->chain, staged.array);
    bpar_chain_view(&self->chain, &view);
    BPAR_PUSH(&self->arrays, staged);
    return true;
}

static void add_touches(bpar_staging *self, const bpar_nest *nest, const bpar_access *access,
                        bpar_pattern *pattern)
{
    bpar_chain *chain = &self->chain;
    const bpar_array *array = &nest->arrays[access->array];
    for (int slot = 0; slot < self->arrays.count; slot++) {
        if (self->arrays.items[slot].array != access->array)
            continue;
        BPAR_RESERVE(&chain->touches, chain->touches.count + 1);
        bpar_touch *touch = &chain->touches.items[chain->touches.count];
        find_touch(array, access, pattern, touch);
        touch->view = slot;
        if (!bpar_spans_empty(touch->spans, array->dims))
            chain->touches.count++, pattern->touch_count++;
    }
}

static void add_step(bpar_staging *self, const bpar_nest *nest, int number)
{
    const bpar_step *step = &nest->steps[number];
    bpar_pattern pattern = bpar_pattern_for(step, nest, number);
    if (bpar_box_empty(&pattern.domain))
        return;
    pattern.first_touch = self->chain.touches.count;
    for (int i = 0; i < step->access_count; i++)
        add_touches(self, nest, &step->accesses[i], &pattern);
    const bpar_shape **shapes = BPAR_NEW(const bpar_shape *, self->arrays.count);
    for (long slot = 0; slot < self->arrays.count; slot++)
        shapes[slot] = &self->arrays.items[slot].shape;
    pattern.cuttable = bpar_cuttable_axes(&self->chain, &pattern, shapes);
    free((void *)shapes);
    bpar_chain_add_step(&self->chain, pattern);
}

bool bpar_stage_nest(bpar_staging *staging, const bpar_nest *nest)
{
    for (int i = 0; i < nest->step_count; i++) {
        bpar_pattern pattern = bpar_pattern_for(&nest->steps[i], nest, i);
        if (!bpar_box_empty(&pattern.domain) && !bpar_domain_countable(&pattern.domain))
            return false;
    }
    for (int i = 0; i < nest->array_count; i++) {
        bpar_staged_array staged = survey(nest, i);
        if (!bpar_box_empty(&staged.subscripts) && !add_array(staging, &nest->arrays[i], staged))
            return false;
    }
    for (int i = 0; i < nest->step_count; i++)
        add_step(staging, nest, i);
    return staging->chain.steps.count > 0;
}

void bpar_staging_release(bpar_staging *staging)
{
    bpar_chain_release(&staging->chain);
    BPAR_RELEASE(&staging->arrays);
}

bpar_box bpar_staged_subscripts(const bpar_staging *staging, int slot, const bpar_box *box)
{
    const bpar_staged_array *staged = &staging->arrays.items[slot];
    const bpar_view *view = &staging->chain.views.items[slot];
    bpar_strided bytes = bpar_shape_bytes(&staged->shape, box);
    long first = bytes.start - staged->shape.origin;
    long last = bpar_strided_end(&bytes) - 1 - staged->shape.origin;
    bpar_box subscripts = BPAR_UNIT_BOX;
    for (int dim = 0; dim < view->dims; dim++) {
        subscripts.begin[dim] =
            bpar_floor_divide(first, view->stride[dim]) + row_start(staged, dim);
        subscripts.end[dim] =
            bpar_floor_divide(last, view->stride[dim]) + row_start(staged, dim) + 1;
        first = bpar_modulo(first, view->stride[dim]), last = bpar_modulo(last, view->stride[dim]);
    }
    return subscripts;
}
