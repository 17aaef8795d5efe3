// A chain: launched steps that have not run yet, in the form that travels to the workers.
//
// The structures have no padding and no pointers, so that they can be compared and sent as bytes.
#pragma once

#include <bpar/generated.h>

#include "planner/shape.h"

// A way of indexing an allocation, as in bpar_array.
typedef struct {
    int slot, dims; // the allocation's number within the chain
    long base;
    long stride[BPAR_MAX_DIMS];
    long low, high; // no address outside these exists
} bpar_view;

// An access to a view. Each span's min and max are the finite range that the whole step touches. A
// span with `via` = k > 0 takes its range from the chain's bounds, from number k - 1 on.
typedef struct {
    int view;
    bpar_mode mode;
    bpar_span spans[BPAR_MAX_DIMS];
} bpar_touch;

// Indirect subscripts, inclusive, for one slice of axis 0. A table of these starts with a heading,
// whose `low` is the first iteration and whose `high` is the width of a slice.
typedef struct {
    long low, high;
} bpar_bounds;

// All of a step but its values. A time loop repeats a few patterns.
typedef struct {
    int kernel;
    bpar_order order;
    unsigned flags;
    unsigned cuttable; // bit a: blocks along axis a write disjoint boxes, and may run apart
    int axes, touch_count;
    long result_bytes, term_bytes;
    double operations;
    long grain[BPAR_MAX_AXES];
    bpar_box domain;
    long first_touch;
} bpar_pattern;

typedef BPAR_VECTOR(bpar_bounds) bpar_bounds_vector;
typedef BPAR_VECTOR(int) bpar_int_vector;

typedef struct {
    bpar_int_vector allocations; // the identity of each slot
    BPAR_VECTOR(bpar_view) views;
    BPAR_VECTOR(bpar_touch) touches;
    bpar_bounds_vector bounds;
    BPAR_VECTOR(bpar_pattern) patterns;
    bpar_int_vector steps; // the pattern of each, in order
} bpar_chain;

// Declares `touch`, which points at each of a pattern's touches in turn.
#define BPAR_EACH_TOUCH(touch, chain, pattern)                                                     \
    for (const bpar_touch *(touch) =                                                               \
             (pattern)->touch_count ? (chain)->touches.items + (pattern)->first_touch : NULL;      \
         (touch) &&                                                                                \
         (touch) < (chain)->touches.items + (pattern)->first_touch + (pattern)->touch_count;       \
         (touch)++)

static inline const bpar_pattern *bpar_step_pattern(const bpar_chain *chain, long step)
{
    return &chain->patterns.items[chain->steps.items[step]];
}

static inline const bpar_view *bpar_touch_view(const bpar_chain *chain, const bpar_touch *touch)
{
    return &chain->views.items[touch->view];
}

static inline bool bpar_touch_writes(const bpar_touch *touch)
{
    return touch->mode != BPAR_READ;
}

// Whether the old contents matter.
static inline bool bpar_touch_reads(const bpar_touch *touch)
{
    return touch->mode != BPAR_WRITE && touch->mode != BPAR_PRIVATE;
}

// A loop that goes down through memory is planned in mirror image, where position x stands for its
// iteration -1 - x. It then lines up with those that go up, and its order is that of falling x.
static inline unsigned bpar_falling_flag(int axis)
{
    return 1U << (16 + axis);
}

static inline bool bpar_pattern_falls(const bpar_pattern *pattern, int axis)
{
    return pattern->flags & bpar_falling_flag(axis);
}

// Whether iteration x of `axis` touches a fixed neighbourhood of subscript x.
static inline bool bpar_span_follows(const bpar_span *span, int axis)
{
    return axis != BPAR_NO_AXIS && span->axis == axis && span->scale == 1 && span->divisor == 1 &&
           span->low > -BPAR_UNBOUNDED && span->high < BPAR_UNBOUNDED;
}

// These return the number of an equal item that the chain has, or else of a new copy.
int bpar_chain_slot(bpar_chain *chain, int allocation);
int bpar_chain_view(bpar_chain *chain, const bpar_view *view);
// Appends a step, whose touches are the last `touch_count` of the chain's.
void bpar_chain_add_step(bpar_chain *chain, bpar_pattern pattern);
// The pattern with the most operations. The chain has steps.
const bpar_pattern *bpar_heaviest_pattern(const bpar_chain *chain);

void bpar_chain_clear(bpar_chain *chain);
void bpar_chain_release(bpar_chain *chain);
