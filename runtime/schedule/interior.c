#include "schedule/interior.h"

// Below this, the extra calls cost more than a message's wait.
static const double LEAST_OPERATIONS = 2e4;

// MPI may move a long message only while its sender is inside a call. So a rank may compute first
// only if its peers can too, which is likely when it trades with each of them.
static bool is_mutual(const bpar_move *moves, long count)
{
    for (const bpar_move *move = moves; move < moves + count; move++) {
        const bpar_move *reply = moves;
        while (reply < moves + count && (reply->peer != move->peer || reply->sends == move->sends))
            reply++;
        if (reply == moves + count)
            return false;
    }
    return true;
}

static bool disturbs(bpar_planner *self, const bpar_pattern *pattern, const bpar_box *block,
                     const bpar_action *exchange)
{
    const bpar_move *moves = self->plan.moves.items + exchange->first;
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        bpar_find_boxes(self, touch, block);
        for (const bpar_move *move = moves; move < moves + exchange->count; move++)
            if (move->slot == bpar_touch_view(self->chain, touch)->slot &&
                (!move->sends || bpar_touch_writes(touch)) &&
                bpar_any_box_meets(&self->boxes, &move->box))
                return true;
    }
    return false;
}

// The innermost of several axes keeps its length, since thin columns would be slow.
static bpar_box shrunk(const bpar_pattern *pattern, bpar_box block, long margin)
{
    for (int axis = 0; axis < bpar_max(1, pattern->axes - 1); axis++) {
        block.begin[axis] += block.begin[axis] > pattern->domain.begin[axis] ? margin : 0;
        block.end[axis] -= block.end[axis] < pattern->domain.end[axis] ? margin : 0;
    }
    return block;
}

static void run_around(bpar_planner *self, const bpar_share *share, const bpar_box *interior)
{
    BPAR_LAST(&self->plan.actions)->kind = BPAR_BEGIN_EXCHANGE;
    BPAR_PUSH(&self->plan.calls, (bpar_call){share->step, .block = *interior});
    bpar_close_action(self, BPAR_RUN_MEANWHILE);
    BPAR_PUSH(&self->plan.actions, (bpar_action){.kind = BPAR_END_EXCHANGE});
    self->boxes.count = 0;
    BPAR_PUSH(&self->boxes, share->block);
    bpar_boxes_remove(&self->boxes, interior);
    BPAR_EACH (rim, &self->boxes)
        BPAR_PUSH(&self->plan.calls, (bpar_call){share->step, .block = *rim});
    bpar_close_action(self, BPAR_RUN);
}

static bool any_order_will_do(const bpar_chain *chain, const bpar_pattern *pattern)
{
    BPAR_EACH_TOUCH (touch, chain, pattern)
        if (touch->mode == BPAR_PRIVATE)
            return false;
    return pattern->order == BPAR_PARALLEL && !pattern->result_bytes && pattern->cuttable & 1 &&
           !(pattern->flags & BPAR_TILED);
}

bool bpar_overlap_exchange(bpar_planner *self, const bpar_share *share)
{
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, share->step);
    const bpar_action *last = self->plan.actions.count ? BPAR_LAST(&self->plan.actions) : NULL;
    if (!last || last->kind != BPAR_EXCHANGE || pattern->operations < LEAST_OPERATIONS ||
        !any_order_will_do(self->chain, pattern) ||
        !is_mutual(self->plan.moves.items + last->first, last->count))
        return false;
    long points = bpar_box_elements(BPAR_DIMS, &share->block);
    for (long margin = 1;; margin *= 2) {
        bpar_box interior = shrunk(pattern, share->block, margin);
        long kept = bpar_box_elements(BPAR_DIMS, &interior);
        if (kept == points || 2 * kept < points)
            return false;
        if (!disturbs(self, pattern, &interior, last)) {
            run_around(self, share, &interior);
            return true;
        }
    }
}
