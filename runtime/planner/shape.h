// Coordinates for the bytes of an allocation, in which rows, columns and blocks are boxes.
#pragma once

#include "planner/boxes.h"

// The byte at coordinates c lies at origin + c[0]*pitch[0] + .. Each pitch divides the one before
// it, and the last is 1. Only c[0] is unbounded.
typedef struct {
    long origin, levels;
    long pitch[BPAR_DIMS];
} bpar_shape;

// Runs of `bytes` bytes at start + i0*stride[0] + .., for all ik < count[k]. Strides are positive.
typedef struct {
    long start, bytes;
    int dims;
    long count[BPAR_DIMS - 1], stride[BPAR_DIMS - 1];
} bpar_strided;

bpar_shape bpar_shape_flat(long origin);

// Adds those of a view's strides that agree with the pitches so far. A flat shape also moves its
// origin to the view's base, so that the view's rows do not wrap round.
void bpar_shape_refine(bpar_shape *shape, long base, const long *strides, int count);
bool bpar_shape_has_pitch(const bpar_shape *shape, long pitch);

// Appends a few disjoint boxes that hold the bytes. Returns false if they also hold gaps, which
// happens where a stride is not a pitch or rows overlap.
bool bpar_shape_boxes(const bpar_shape *shape, const bpar_strided *bytes, bpar_box_vector *boxes);
// The same for the addresses begin..end, which is always exact.
void bpar_shape_range(const bpar_shape *shape, long begin, long end, bpar_box_vector *boxes);
bpar_strided bpar_shape_bytes(const bpar_shape *shape, const bpar_box *box);

// One past the last byte.
long bpar_strided_end(const bpar_strided *bytes);
