#include "schedule/footprint.h"

static bpar_bounds indirect_range(const bpar_bounds *table, const bpar_box *block)
{
    bpar_bounds range = {BPAR_UNBOUNDED, -BPAR_UNBOUNDED};
    long first = (block->begin[0] - table->low) / table->high;
    long last = (block->end[0] - 1 - table->low) / table->high;
    for (const bpar_bounds *slice = table + 1 + first; slice <= table + 1 + last; slice++) {
        range.low = bpar_min(range.low, slice->low);
        range.high = bpar_max(range.high, slice->high);
    }
    return range;
}

static long subscript(const bpar_span *span, long x, long offset)
{
    if (offset <= -BPAR_UNBOUNDED || offset >= BPAR_UNBOUNDED)
        return offset;
    long scaled = span->scale * x + offset;
    return span->divisor == 1 ? scaled : bpar_floor_divide(scaled, span->divisor);
}

static bpar_bounds affine_range(const bpar_span *span, const bpar_box *block)
{
    long first = block->begin[span->axis], last = block->end[span->axis] - 1;
    return (bpar_bounds){subscript(span, span->scale < 0 ? last : first, span->low),
                         subscript(span, span->scale < 0 ? first : last, span->high)};
}

bpar_bounds bpar_span_range(const bpar_span *span, const bpar_bounds *tables, const bpar_box *block)
{
    bpar_bounds range = {span->min, span->max};
    if (span->via)
        range = indirect_range(&tables[span->via - 1], block);
    else if (span->axis != BPAR_NO_AXIS)
        range = affine_range(span, block);
    return (bpar_bounds){bpar_max(range.low, span->min), bpar_min(range.high, span->max)};
}

// Loops that fill a result are unrolled here. It is otherwise built in memory and then copied,
// which stalls the processor for longer than the arithmetic takes.
bpar_box bpar_spans_range(const bpar_span *spans, int dims, const bpar_bounds *tables,
                          const bpar_box *block)
{
    bpar_box subscripts;
#pragma GCC unroll 4
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        bpar_bounds range =
            dim < dims ? bpar_span_range(&spans[dim], tables, block) : (bpar_bounds){0, 0};
        subscripts.begin[dim] = range.low;
        subscripts.end[dim] = range.high + 1;
    }
    return subscripts;
}

bpar_box bpar_touch_range(const bpar_chain *chain, const bpar_touch *touch, const bpar_box *block)
{
    return bpar_spans_range(touch->spans, bpar_touch_view(chain, touch)->dims, chain->bounds.items,
                            block);
}

bpar_box bpar_touch_extent(const bpar_touch *touch, int dims)
{
    bpar_box subscripts = BPAR_UNIT_BOX;
    for (int dim = 0; dim < dims; dim++) {
        subscripts.begin[dim] = touch->spans[dim].min;
        subscripts.end[dim] = touch->spans[dim].max + 1;
    }
    return subscripts;
}

bpar_strided bpar_view_bytes(const bpar_view *view, const bpar_box *subscripts)
{
    int last = view->dims - 1;
    bpar_strided bytes = {view->base + subscripts->begin[last] * view->stride[last],
                          bpar_box_width(subscripts, last) * view->stride[last], .dims = last};
#pragma GCC unroll 3
    for (int dim = 0; dim < BPAR_DIMS - 1; dim++) {
        bytes.count[dim] = dim < last ? bpar_box_width(subscripts, dim) : 0;
        bytes.stride[dim] = dim < last ? view->stride[dim] : 0;
        bytes.start += subscripts->begin[dim] * bytes.stride[dim];
    }
    return bytes;
}

double bpar_view_volume(const bpar_view *view, const bpar_box *subscripts)
{
    return (double)bpar_box_elements(view->dims, subscripts) * (double)view->stride[view->dims - 1];
}

static void clip(const bpar_view *view, const bpar_shape *shape, bpar_box_vector *boxes)
{
    bpar_box_vector existing = {0};
    bpar_shape_range(shape, view->low, view->high, &existing);
    bpar_boxes_restrict(boxes, existing.items, existing.count);
    BPAR_RELEASE(&existing);
}

bool bpar_view_boxes(const bpar_view *view, const bpar_shape *shape, const bpar_box *subscripts,
                     bpar_box_vector *boxes)
{
    boxes->count = 0;
    if (bpar_box_empty(subscripts))
        return true;
    bpar_strided bytes = bpar_view_bytes(view, subscripts);
    bool exact = bpar_shape_boxes(shape, &bytes, boxes);
    if (bytes.start < view->low || bpar_strided_end(&bytes) > view->high)
        clip(view, shape, boxes);
    return exact;
}

// Whether the subscripts of `dim` name boxes that lie apart, given the others' ranges.
static bool separates(const bpar_view *view, const bpar_shape *shape, const bpar_box *subscripts,
                      int dim)
{
    long span = view->stride[view->dims - 1];
    for (int inner = view->dims - 1; inner >= 0; inner--) {
        long width = bpar_box_width(subscripts, inner), stride = view->stride[inner];
        bool pitched = inner == view->dims - 1 || bpar_shape_has_pitch(shape, stride);
        if (inner <= dim && width > 1 && (span > stride || (inner < dim && !pitched)))
            return false;
        span += (width - 1) * stride;
    }
    return true;
}

bool bpar_view_regular(const bpar_view *view, const bpar_shape *shape, const bpar_box *subscripts)
{
    for (int dim = 0; dim < view->dims; dim++)
        if (!separates(view, shape, subscripts, dim))
            return false;
    return true;
}

// Whether no subscript is touched by one iteration through `a` and by another through `b`.
static bool keep_apart(const bpar_span *a, const bpar_span *b, int axis)
{
    return a->axis == axis && b->axis == axis && a->scale == b->scale && a->divisor == b->divisor &&
           bpar_max(a->high, b->high) - bpar_min(a->low, b->low) + a->divisor <= labs(a->scale);
}

static bool ever_meet(const bpar_view *view, const bpar_shape *shape, const bpar_box *a,
                      const bpar_box *b)
{
    bpar_box_vector first = {0}, second = {0};
    bpar_view_boxes(view, shape, a, &first);
    bpar_view_boxes(view, shape, b, &second);
    bool meet = false;
    BPAR_EACH (box, &first)
        meet |= bpar_any_box_meets(&second, box);
    BPAR_RELEASE(&first);
    BPAR_RELEASE(&second);
    return meet;
}

// The axes along which blocks write apart through two touches of one view, or one touch twice.
static unsigned axes_apart(const bpar_view *view, const bpar_shape *shape, const bpar_touch *a,
                           const bpar_touch *b)
{
    bpar_box first = bpar_touch_extent(a, view->dims), second = bpar_touch_extent(b, view->dims);
    if (a != b && !ever_meet(view, shape, &first, &second))
        return ~0U;
    bpar_box_enclose(&first, &second);
    unsigned axes = 0;
    for (int dim = 0; dim < view->dims; dim++) {
        int axis = a->spans[dim].axis;
        if (axis != BPAR_NO_AXIS && keep_apart(&a->spans[dim], &b->spans[dim], axis) &&
            separates(view, shape, &first, dim))
            axes |= 1U << axis;
    }
    return axes;
}

// Scratch and counts are written by every rank, so they must be whole elements, without gaps, and
// the same for all.
static unsigned axes_sharing(const bpar_view *view, const bpar_shape *shape,
                             const bpar_touch *touch)
{
    bpar_box subscripts = bpar_touch_extent(touch, view->dims);
    bpar_strided bytes = bpar_view_bytes(view, &subscripts);
    bpar_box_vector boxes = {0};
    unsigned axes = bpar_shape_boxes(shape, &bytes, &boxes) ? ~0U : 0;
    BPAR_EACH (box, &boxes)
        if (bpar_box_width(box, (int)shape->levels - 1) % view->stride[view->dims - 1])
            axes = 0;
    BPAR_RELEASE(&boxes);
    for (int dim = 0; dim < view->dims && touch->mode == BPAR_PRIVATE; dim++)
        if (touch->spans[dim].axis != BPAR_NO_AXIS)
            axes &= ~(1U << touch->spans[dim].axis);
    return axes;
}

static bool is_shared(const bpar_touch *touch)
{
    return touch->mode == BPAR_PRIVATE || touch->mode == BPAR_ACCUMULATE;
}

// `a` is written.
static unsigned axes_allowed(const bpar_view *view, const bpar_shape *shape, const bpar_touch *a,
                             const bpar_touch *b)
{
    if (!is_shared(a))
        return bpar_touch_writes(b) && !is_shared(b) ? axes_apart(view, shape, a, b) : ~0U;
    if (a->mode == b->mode)
        return axes_sharing(view, shape, a);
    // Reads of scratch see the iteration's own writes.
    if (a->mode == BPAR_PRIVATE && b->mode == BPAR_READ)
        return ~0U;
    bpar_box first = bpar_touch_extent(a, view->dims), second = bpar_touch_extent(b, view->dims);
    return ever_meet(view, shape, &first, &second) ? 0 : ~0U;
}

static unsigned axes_in_order(const bpar_pattern *pattern)
{
    bool in_order = pattern->order == BPAR_RELAY || pattern->order == BPAR_READS_AHEAD ||
                    pattern->term_bytes ||
                    (pattern->result_bytes && !(pattern->flags & BPAR_COMMUTATIVE));
    if (pattern->order == BPAR_PIPELINE)
        return pattern->term_bytes ? 0 : pattern->axes > 1 ? 3 : 1;
    return (1U << bpar_min(pattern->axes, in_order ? 1 : BPAR_MAX_AXES)) - 1;
}

unsigned bpar_cuttable_axes(const bpar_chain *chain, const bpar_pattern *pattern,
                            const bpar_shape *const *shapes)
{
    unsigned axes = axes_in_order(pattern);
    BPAR_EACH_TOUCH (a, chain, pattern) {
        const bpar_view *view = bpar_touch_view(chain, a);
        if (!bpar_touch_writes(a))
            continue;
        if (is_shared(a) && pattern->order == BPAR_PIPELINE)
            return 0;
        BPAR_EACH_TOUCH (b, chain, pattern)
            if (axes && a->view == b->view)
                axes &= axes_allowed(view, shapes[view->slot], a, b);
    }
    // A pipeline's tiles that run together differ along both axes, but only axis 0 is dealt out.
    return pattern->order == BPAR_PIPELINE ? axes != 0 : axes;
}
