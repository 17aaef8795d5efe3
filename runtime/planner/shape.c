#include "planner/shape.h"

#include <string.h>

bpar_shape bpar_shape_flat(long origin)
{
    return (bpar_shape){.origin = origin, .levels = 1, .pitch = {1}};
}

// The first level whose pitch is no greater.
static int level_of(const bpar_shape *shape, long pitch)
{
    int level = 0;
    while (shape->pitch[level] > pitch)
        level++;
    return level;
}

bool bpar_shape_has_pitch(const bpar_shape *shape, long pitch)
{
    return shape->pitch[level_of(shape, pitch)] == pitch;
}

static void add_pitch(bpar_shape *shape, long pitch)
{
    int level = level_of(shape, pitch);
    long *at = &shape->pitch[level];
    if (*at == pitch || shape->levels == BPAR_DIMS || pitch % *at || (level && at[-1] % pitch))
        return;
    memmove(at + 1, at, (shape->levels++ - level) * sizeof *at);
    *at = pitch;
}

void bpar_shape_refine(bpar_shape *shape, long base, const long *strides, int count)
{
    bool was_flat = shape->levels == 1;
    for (int i = 0; i < count; i++)
        add_pitch(shape, strides[i]);
    if (was_flat && shape->levels > 1)
        shape->origin = base;
}

// Appends begin..end of a level, counted from the origin, with the inner levels of `box`.
static void add_run(const bpar_shape *shape, int level, long begin, long end, bpar_box box,
                    bpar_box_vector *boxes)
{
    if (begin >= end)
        return;
    if (level == 0) {
        box.begin[0] = begin, box.end[0] = end;
        BPAR_PUSH(boxes, box);
        return;
    }
    long size = shape->pitch[level - 1] / shape->pitch[level];
    long row = bpar_floor_divide(begin, size), next = (row + 1) * size;
    bool whole = begin == row * size && end >= next;
    long rows = whole ? (end - begin) / size : 1;
    box.begin[level] = begin - row * size;
    box.end[level] = bpar_min(end, next) - row * size;
    add_run(shape, level - 1, row, row + rows, box, boxes);
    add_run(shape, level, (row + rows) * size, end, box, boxes);
}

void bpar_shape_range(const bpar_shape *shape, long begin, long end, bpar_box_vector *boxes)
{
    add_run(shape, (int)shape->levels - 1, begin - shape->origin, end - shape->origin,
            BPAR_UNIT_BOX, boxes);
}

// Repeats the boxes from `first` on, each of which is one index thick down to `level`.
static void repeat(const bpar_shape *shape, int level, long count, bpar_box_vector *boxes,
                   long first)
{
    long seeds = boxes->count - first;
    for (long i = first; i < first + seeds; i++) {
        bpar_box seed = boxes->items[i];
        long begin = seed.begin[level];
        for (int outer = 0; outer < level; outer++)
            begin += seed.begin[outer] * (shape->pitch[outer] / shape->pitch[level]);
        add_run(shape, level, begin, begin + count, seed, boxes);
    }
    boxes->count -= seeds;
    memmove(boxes->items + first, boxes->items + first + seeds,
            (boxes->count - first) * sizeof(bpar_box));
}

// The usual case, which is much quicker: the strides are the pitches, and no row wraps round.
static bool add_one_box(const bpar_shape *shape, const bpar_strided *bytes, bpar_box_vector *boxes)
{
    if (bytes->dims != shape->levels - 1)
        return false;
    BPAR_PUSH(boxes, BPAR_UNIT_BOX);
    bpar_box *box = BPAR_LAST(boxes);
    long rest = bytes->start - shape->origin;
    bool fits = true;
    for (int level = 0; level <= bytes->dims; level++) {
        long pitch = shape->pitch[level];
        bool last = level == bytes->dims;
        box->begin[level] = last ? rest : bpar_floor_divide(rest, pitch);
        box->end[level] = box->begin[level] + (last ? bytes->bytes : bytes->count[level]);
        rest -= box->begin[level] * pitch;
        fits = fits && (last || bytes->stride[level] == pitch) &&
               (!level || box->end[level] * pitch <= shape->pitch[level - 1]);
    }
    boxes->count -= !fits;
    return fits;
}

bool bpar_shape_boxes(const bpar_shape *shape, const bpar_strided *bytes, bpar_box_vector *boxes)
{
    if (add_one_box(shape, bytes, boxes))
        return true;
    // Dimensions from `joined` on become one run.
    long span = bytes->bytes, run = span;
    int joined = bytes->dims;
    bool exact = true;
    for (int dim = bytes->dims - 1; dim >= 0; dim--) {
        long count = bytes->count[dim], stride = bytes->stride[dim];
        bool dense = span == run && stride <= span;
        bool fits = stride >= span && bpar_shape_has_pitch(shape, stride);
        span += (count - 1) * stride;
        if (count > 1 && (dense || !fits)) {
            exact &= dense;
            joined = dim, run = span;
        }
    }
    long first = boxes->count;
    bpar_shape_range(shape, bytes->start, bytes->start + run, boxes);
    for (int dim = joined - 1; dim >= 0; dim--)
        if (bytes->count[dim] > 1)
            repeat(shape, level_of(shape, bytes->stride[dim]), bytes->count[dim], boxes, first);
    return exact;
}

bpar_strided bpar_shape_bytes(const bpar_shape *shape, const bpar_box *box)
{
    int last = (int)shape->levels - 1;
    bpar_strided bytes = {shape->origin + box->begin[last], bpar_box_width(box, last),
                          .dims = last};
    for (int level = 0; level < last; level++) {
        bytes.start += box->begin[level] * shape->pitch[level];
        bytes.count[level] = bpar_box_width(box, level);
        bytes.stride[level] = shape->pitch[level];
    }
    return bytes;
}

long bpar_strided_end(const bpar_strided *bytes)
{
    long end = bytes->start + bytes->bytes;
    for (int dim = 0; dim < bytes->dims; dim++)
        end += (bytes->count[dim] - 1) * bytes->stride[dim];
    return end;
}
