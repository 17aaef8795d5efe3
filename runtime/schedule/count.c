// Elements between the ends of the blocks' ranges share one history, so they are followed together.
#include "schedule/count.h"

#include <stdint.h>

// As the holders of an element: wherever its first reader would like.
static const uint64_t ANYWHERE = 0;

typedef struct {
    long begin;       // it ends where the next begins
    uint64_t holders; // a bit for each rank
} segment;

typedef BPAR_VECTOR(segment) segment_vector;

// The number of the segment that begins at `element`, which may take a split.
static long split_at(segment_vector *segments, long element)
{
    long at = segments->count;
    while (segments->items[at - 1].begin > element)
        at--;
    if (segments->items[at - 1].begin == element)
        return at - 1;
    BPAR_PUSH(segments, (segment){0});
    for (long i = segments->count - 1; i >= at; i--)
        segments->items[i] = segments->items[i - 1];
    segments->items[at].begin = element;
    return at;
}

// Returns the elements that `rank`, a mask, had to be sent.
static long use(segment_vector *segments, const bpar_span *span, const bpar_box *iterations,
                uint64_t rank, bool writes)
{
    long begin = bpar_max(iterations->begin[0] + span->low, span->min), sent = 0;
    long end = bpar_min(iterations->end[0] + span->high, span->max + 1);
    if (begin >= end)
        return 0;
    long first = split_at(segments, begin), last = split_at(segments, end);
    for (segment *it = segments->items + first; it < segments->items + last; it++) {
        if (!writes && it->holders != ANYWHERE && !(it->holders & rank))
            sent += it[1].begin - it->begin;
        it->holders = writes ? rank : it->holders | rank;
    }
    return sent;
}

static long follow(segment_vector *segments, const bpar_chain *chain, int view,
                   const bpar_placed_step *step, bool writes)
{
    long sent = 0;
    BPAR_EACH_TOUCH (touch, chain, step->pattern) {
        if (touch->view != view || !(writes ? bpar_touch_writes : bpar_touch_reads)(touch))
            continue;
        if (writes && !step->cells.count)
            use(segments, touch->spans, &step->pattern->domain, ANYWHERE, true);
        BPAR_EACH (cell, &step->cells)
            sent += use(segments, touch->spans, &cell->box, (uint64_t)1 << cell->owner, writes);
    }
    return sent;
}

long bpar_count_bytes(const bpar_chain *chain, int view, const bpar_placed_step *steps, long count)
{
    segment_vector segments = {0};
    BPAR_PUSH(&segments, (segment){-BPAR_UNBOUNDED, 1});
    long sent = 0;
    for (const bpar_placed_step *step = steps; step < steps + count; step++) {
        sent += follow(&segments, chain, view, step, false);
        follow(&segments, chain, view, step, true);
    }
    BPAR_RELEASE(&segments);
    return sent * chain->views.items[view].stride[0];
}
