#include "schedule/pattern.h"

#include "schedule/footprint.h"

// No real footprint lies further from its base, so arithmetic on those within cannot overflow.
static const double FARTHEST_BYTES = 0x1p50;

bpar_view bpar_array_view(const bpar_array *array, int from, long base)
{
    bpar_view view = {
        .dims = array->dims - from, .base = base, .low = -BPAR_UNBOUNDED, .high = BPAR_UNBOUNDED};
    for (int dim = from; dim < array->dims; dim++)
        view.stride[dim - from] = array->stride[dim];
    return view;
}

bool bpar_span_bounded(const bpar_span *span)
{
    return span->min > -BPAR_UNBOUNDED && span->max < BPAR_UNBOUNDED;
}

bool bpar_span_near(const bpar_span *span, long stride)
{
    return (double)bpar_max(-span->min, span->max) * (double)stride < FARTHEST_BYTES;
}

bool bpar_spans_empty(const bpar_span *spans, int dims)
{
    for (int dim = 0; dim < dims; dim++)
        if (spans[dim].min > spans[dim].max)
            return true;
    return false;
}

bool bpar_close_rows(const bpar_array *array, bpar_span *spans)
{
    for (int dim = array->tables + 1; dim < array->dims; dim++) {
        if (spans[dim].min <= -BPAR_UNBOUNDED)
            spans[dim].min = 0;
        if (spans[dim].max >= BPAR_UNBOUNDED)
            spans[dim].max = array->stride[dim - 1] / array->stride[dim] - 1;
        if (!bpar_span_near(&spans[dim], array->stride[dim]))
            return false;
    }
    return true;
}

// Fields are copied one by one, which leaves the padding zero.
void bpar_copy_span(bpar_span *to, const bpar_span *span, const bpar_pattern *pattern)
{
    to->min = bpar_max(span->min, -BPAR_UNBOUNDED);
    to->max = bpar_min(span->max, BPAR_UNBOUNDED);
    to->axis = BPAR_NO_AXIS;
    if (span->via || span->axis < 0 || span->axis >= pattern->axes)
        return;
    to->axis = span->axis;
    to->scale = span->scale;
    to->divisor = bpar_max(span->divisor, 1);
    to->low = bpar_max(span->low, -BPAR_UNBOUNDED);
    to->high = bpar_min(span->high, BPAR_UNBOUNDED);
    if (bpar_pattern_falls(pattern, span->axis)) {
        to->scale = -span->scale;
        to->low -= to->low > -BPAR_UNBOUNDED ? span->scale : 0;
        to->high -= to->high < BPAR_UNBOUNDED ? span->scale : 0;
    }
    bpar_bounds range = bpar_span_range(to, NULL, &pattern->domain);
    to->min = range.low, to->max = range.high;
}

// A pipeline whose iterations read all the earlier rows or columns does more work as it goes.
static bool looks_far_back(const bpar_step *step, const bpar_nest *nest)
{
    for (const bpar_access *it = step->accesses; it < step->accesses + step->access_count; it++)
        for (const bpar_span *span = it->spans; span < it->spans + nest->arrays[it->array].dims;
             span++)
            if (!span->via && span->axis == 0 &&
                (span->low <= -BPAR_UNBOUNDED) != (span->high >= BPAR_UNBOUNDED))
                return true;
    return false;
}

// The first write along the axis decides, or else the first read.
static bool falls(const bpar_step *step, const bpar_nest *nest, int axis)
{
    long scale = 0;
    for (const bpar_access *it = step->accesses; it < step->accesses + step->access_count; it++)
        for (const bpar_span *span = it->spans; span < it->spans + nest->arrays[it->array].dims;
             span++) {
            if (span->via || span->axis != axis || !span->scale)
                continue;
            if (it->mode != BPAR_READ)
                return span->scale < 0;
            scale = scale ? scale : span->scale;
        }
    return scale < 0;
}

// Only along axis 0 are blocks put back in the source's order. A pipeline's tiles need that along
// both axes, and so does finding the block whose scratch stays.
static bool may_mirror(const bpar_step *step, int axis)
{
    for (int i = 0; i < step->access_count && step->kernel->axes > 1; i++)
        if (step->accesses[i].mode == BPAR_PRIVATE)
            return false;
    return !axis || step->kernel->order != BPAR_PIPELINE;
}

bpar_pattern bpar_pattern_for(const bpar_step *step, const bpar_nest *nest, int number)
{
    const bpar_kernel *kernel = step->kernel;
    bpar_pattern pattern = {number,
                            kernel->order,
                            kernel->flags,
                            .axes = kernel->order == BPAR_SINGLE ? 0 : kernel->axes,
                            .result_bytes = kernel->result_bytes,
                            .term_bytes = kernel->result_bytes ? step->term_bytes : 0,
                            .operations = step->operations > 1 ? step->operations : 1,
                            .domain = BPAR_UNIT_BOX};
    for (int axis = 0; axis < pattern.axes; axis++) {
        bool is_mirrored = falls(step, nest, axis) && may_mirror(step, axis);
        pattern.flags |= is_mirrored ? bpar_falling_flag(axis) : 0;
        pattern.domain.begin[axis] =
            is_mirrored ? -step->domain.end[axis] : step->domain.begin[axis];
        pattern.domain.end[axis] = is_mirrored ? -step->domain.begin[axis] : step->domain.end[axis];
        pattern.grain[axis] = kernel->grain[axis];
    }
    if (pattern.order == BPAR_PIPELINE && looks_far_back(step, nest))
        pattern.flags |= BPAR_UNEVEN;
    return pattern;
}

bpar_block bpar_kernel_block(const bpar_pattern *pattern, const bpar_box *block)
{
    bpar_block own;
    for (int axis = 0; axis < BPAR_MAX_AXES; axis++) {
        bool is_mirrored = bpar_pattern_falls(pattern, axis);
        own.begin[axis] = is_mirrored ? -block->end[axis] : block->begin[axis];
        own.end[axis] = is_mirrored ? -block->begin[axis] : block->end[axis];
    }
    return own;
}

bpar_box bpar_take_first(const bpar_pattern *pattern, bpar_box *rest, long width)
{
    bpar_box first = *rest;
    width = bpar_min(width, bpar_box_width(rest, 0));
    if (bpar_pattern_falls(pattern, 0))
        first.begin[0] = rest->end[0] -= width;
    else
        first.end[0] = rest->begin[0] += width;
    return first;
}

bool bpar_domain_countable(const bpar_box *domain)
{
    double points = 1;
    for (int axis = 0; axis < BPAR_MAX_AXES; axis++) {
        if (domain->begin[axis] < -(1L << 56) || domain->end[axis] > 1L << 56)
            return false;
        points *= (double)bpar_box_width(domain, axis);
    }
    return points < 0x1p56;
}
