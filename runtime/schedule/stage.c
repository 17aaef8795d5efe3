#include "schedule/stage.h"

#include "base/allocate.h"
#include "schedule/footprint.h"

#include <string.h>

// With fewer, a broadcast is no quicker than messages, which also spare those who have a copy.
enum { LEAST_BROADCAST_RANKS = 4 };
// For each iteration. A block that reads more than this reads beyond its neighbours.
enum { FAR_ELEMENTS = 8 };

void bpar_close_action(bpar_planner *self, bpar_action_kind kind)
{
    long *closed = kind < BPAR_RUN ? &self->closed_moves : &self->closed_calls;
    long count = kind < BPAR_RUN ? self->plan.moves.count : self->plan.calls.count;
    if (count > *closed)
        BPAR_PUSH(&self->plan.actions, (bpar_action){kind, *closed, count - *closed});
    *closed = count;
}

static int slot_of(const bpar_planner *self, const bpar_touch *touch)
{
    return bpar_touch_view(self->chain, touch)->slot;
}

bool bpar_find_boxes(bpar_planner *self, const bpar_touch *touch, const bpar_box *block)
{
    const bpar_view *view = bpar_touch_view(self->chain, touch);
    bpar_box subscripts = bpar_touch_range(self->chain, touch, block);
    bool exact = bpar_view_boxes(view, &self->states[view->slot]->shape, &subscripts, &self->boxes);
    return bpar_touch_reads(touch) || !exact;
}

static void need_boxes(bpar_planner *self, int slot, int reader)
{
    BPAR_EACH (box, &self->boxes)
        bpar_coherence_need(self->states[slot], reader, box, slot, &self->plan.moves);
}

static void write_boxes(const bpar_planner *self, int slot, int writer)
{
    BPAR_EACH (box, &self->boxes)
        bpar_coherence_write(self->states[slot], writer, box);
}

static void note_produced(bpar_planner *self, const bpar_share *share, bpar_region *produced)
{
    BPAR_EACH_TOUCH (touch, self->chain, bpar_step_pattern(self->chain, share->step))
        if (touch->mode == BPAR_WRITE && !bpar_find_boxes(self, touch, &share->block))
            bpar_region_unite(&produced[slot_of(self, touch)], &self->boxes);
}

static bool reaches_far(const bpar_planner *self, const bpar_touch *touch, const bpar_share *share)
{
    bpar_box subscripts = bpar_touch_range(self->chain, touch, &share->block);
    return bpar_box_elements(BPAR_DIMS, &subscripts) / FAR_ELEMENTS >
           bpar_box_elements(BPAR_DIMS, &share->block);
}

// Many blocks of a rank may read the same rows, and each would look up all the blocks of those.
static void skip_asked(bpar_planner *self, int slot, int reader)
{
    long index = (long)slot * self->states[slot]->ranks + reader;
    while (self->asked.count <= index)
        BPAR_PUSH(&self->asked, (bpar_region){0});
    bpar_region_exclude(&self->asked.items[index], &self->boxes);
    bpar_region_unite(&self->asked.items[index], &self->boxes);
}

void bpar_close_exchange(bpar_planner *self)
{
    bpar_close_action(self, BPAR_EXCHANGE);
    BPAR_EACH (region, &self->asked)
        bpar_region_release(region);
    self->asked.count = 0;
}

void bpar_stage_needs(bpar_planner *self, const bpar_share *share, bpar_region *produced)
{
    BPAR_EACH_TOUCH (touch, self->chain, bpar_step_pattern(self->chain, share->step)) {
        if (touch->mode == BPAR_ACCUMULATE || !bpar_find_boxes(self, touch, &share->block))
            continue;
        if (produced)
            bpar_region_exclude(&produced[slot_of(self, touch)], &self->boxes);
        if (self->crowded && reaches_far(self, touch, share))
            skip_asked(self, slot_of(self, touch), share->rank);
        need_boxes(self, slot_of(self, touch), share->rank);
    }
    if (produced)
        note_produced(self, share, produced);
}

static bool read_alike(const bpar_chain *chain, const bpar_touch *touch, const bpar_shares *shares)
{
    bpar_box first = bpar_touch_range(chain, touch, &shares->items[0].block);
    BPAR_EACH (share, shares) {
        bpar_box other = bpar_touch_range(chain, touch, &share->block);
        if (memcmp(&first, &other, sizeof first) != 0)
            return false;
    }
    return touch->mode == BPAR_READ;
}

void bpar_stage_common_reads(bpar_planner *self, const bpar_shares *shares)
{
    BPAR_EACH_TOUCH (touch, self->chain, bpar_step_pattern(self->chain, shares->items[0].step)) {
        int slot = slot_of(self, touch), ranks = self->states[slot]->ranks;
        if (shares->count < bpar_max(LEAST_BROADCAST_RANKS, ranks / 2) ||
            ranks < LEAST_BROADCAST_RANKS || !read_alike(self->chain, touch, shares))
            continue;
        bpar_find_boxes(self, touch, &shares->items[0].block);
        BPAR_EACH (box, &self->boxes)
            bpar_coherence_publish(self->states[slot], box, slot, &self->plan.moves);
    }
    bpar_close_action(self, BPAR_PUBLISH);
}

// By slot. The caller releases them.
static bpar_region *needed_regions(bpar_planner *self, const bpar_shares *shares)
{
    bpar_region *needed = BPAR_NEW(bpar_region, self->chain->allocations.count);
    BPAR_EACH (share, shares)
        BPAR_EACH_TOUCH (touch, self->chain, bpar_step_pattern(self->chain, share->step))
            if (bpar_find_boxes(self, touch, &share->block))
                bpar_region_unite(&needed[slot_of(self, touch)], &self->boxes);
    return needed;
}

void bpar_stage_needs_everywhere(bpar_planner *self, const bpar_shares *shares)
{
    bpar_region *needed = needed_regions(self, shares);
    int ranks = self->states[0]->ranks;
    for (int slot = 0; slot < self->chain->allocations.count; slot++) {
        self->boxes.count = 0;
        bpar_region_list(&needed[slot], &self->boxes);
        BPAR_EACH (box, &self->boxes)
            if (ranks >= LEAST_BROADCAST_RANKS)
                bpar_coherence_publish(self->states[slot], box, slot, &self->plan.moves);
            else
                for (int rank = 0; rank < ranks; rank++)
                    bpar_coherence_need(self->states[slot], rank, box, slot, &self->plan.moves);
        bpar_region_release(&needed[slot]);
    }
    free(needed);
    if (ranks >= LEAST_BROADCAST_RANKS)
        bpar_close_action(self, BPAR_PUBLISH);
}

// ---- Counts ----
//
// The host takes the counts so far. The others count from zero, and theirs are added to the host's.

static int counting_rank(const bpar_shares *shares)
{
    return shares->count > 1 ? 0 : shares->items[0].rank;
}

static void list_counts(bpar_planner *self, const bpar_pattern *pattern, bpar_action_kind kind)
{
    bpar_moves *moves = &self->plan.moves;
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        const bpar_view *view = bpar_touch_view(self->chain, touch);
        if (touch->mode != BPAR_ACCUMULATE)
            continue;
        bpar_find_boxes(self, touch, &pattern->domain);
        for (long i = self->closed_moves; i < moves->count; i++)
            if (moves->items[i].slot == view->slot)
                bpar_boxes_remove(&self->boxes, &moves->items[i].box);
        BPAR_EACH (box, &self->boxes)
            BPAR_PUSH(moves,
                      (bpar_move){view->slot, (int)view->stride[view->dims - 1], .box = *box});
    }
    bpar_close_action(self, kind);
}

void bpar_stage_exchange(bpar_planner *self, const bpar_shares *shares)
{
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, shares->items[0].step);
    BPAR_EACH (share, shares)
        bpar_stage_needs(self, share, NULL);
    BPAR_EACH_TOUCH (touch, self->chain, pattern)
        if (touch->mode == BPAR_ACCUMULATE) {
            bpar_find_boxes(self, touch, &pattern->domain);
            need_boxes(self, slot_of(self, touch), counting_rank(shares));
        }
    bpar_close_exchange(self);
    if (shares->count > 1 && self->rank != 0)
        list_counts(self, pattern, BPAR_CLEAR);
}

static void record_writes(bpar_planner *self, const bpar_pattern *pattern, const bpar_touch *touch,
                          const bpar_shares *shares)
{
    if (touch->mode == BPAR_ACCUMULATE || touch->mode == BPAR_PRIVATE) {
        bool counts = touch->mode == BPAR_ACCUMULATE;
        bpar_find_boxes(self, touch, counts ? &pattern->domain : &BPAR_LAST(shares)->block);
        write_boxes(self, slot_of(self, touch),
                    counts ? counting_rank(shares) : BPAR_LAST(shares)->rank);
        return;
    }
    BPAR_EACH (share, shares) {
        bpar_find_boxes(self, touch, &share->block);
        write_boxes(self, slot_of(self, touch), share->rank);
    }
}

void bpar_stage_writes(bpar_planner *self, const bpar_shares *shares)
{
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, shares->items[0].step);
    BPAR_EACH_TOUCH (touch, self->chain, pattern)
        if (bpar_touch_writes(touch))
            record_writes(self, pattern, touch, shares);
    if (shares->count > 1)
        list_counts(self, pattern, BPAR_TALLY);
}
