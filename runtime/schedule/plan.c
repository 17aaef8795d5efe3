#include "schedule/plan.h"

#include "base/allocate.h"
#include "schedule/footprint.h"
#include "schedule/interior.h"
#include "schedule/pattern.h"
#include "schedule/stage.h"

enum { FEW_BLOCKS = 16 }; // to a rank

static const bpar_seat *seat_of(const bpar_planner *self, long step)
{
    return &self->schedule->seats.items[self->chain->steps.items[step]];
}

static bool share_in(const bpar_planner *self, long step, const bpar_cell_of *cell,
                     bpar_share *share)
{
    *share = (bpar_share){(int)step, cell->owner, {{0}, {0}}};
    return bpar_seat_iterations(seat_of(self, step), &bpar_step_pattern(self->chain, step)->domain,
                                &cell->box, &share->block);
}

static void find_shares(const bpar_planner *self, long step, const bpar_cells *cells,
                        bpar_shares *shares)
{
    shares->count = 0;
    bpar_share share;
    bool falls = bpar_pattern_falls(bpar_step_pattern(self->chain, step), 0);
    for (long i = 0; i < cells->count; i++)
        if (share_in(self, step, &cells->items[falls ? cells->count - 1 - i : i], &share))
            BPAR_PUSH(shares, share);
}

static void count_work(bpar_planner *self, const bpar_share *share)
{
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, share->step);
    long points = bpar_box_elements(BPAR_DIMS, &share->block);
    self->plan.iterations += points;
    self->plan.operations += pattern->operations * (double)points /
                             (double)bpar_box_elements(BPAR_DIMS, &pattern->domain);
}

static void add_call(bpar_planner *self, const bpar_share *share, int from, int to)
{
    BPAR_PUSH(&self->plan.calls, (bpar_call){share->step, from, to, share->block});
}

// ---- Single steps ----

static void run_own(bpar_planner *self, const bpar_shares *shares, bpar_action_kind kind)
{
    long own = 0;
    BPAR_EACH (share, shares)
        own += share->rank == self->rank;
    BPAR_EACH (share, shares)
        if (share->rank == self->rank && (own > 1 || !bpar_overlap_exchange(self, share)))
            add_call(self, share, self->rank, self->rank);
    bpar_close_action(self, kind);
}

static void fold_parts(bpar_planner *self, const bpar_shares *shares)
{
    BPAR_EACH (share, shares)
        if (bpar_step_pattern(self->chain, share->step)->result_bytes)
            add_call(self, share, share->rank, 0);
    bpar_close_action(self, BPAR_FOLD);
}

// Other ranks' slices matter only to a fold.
static bpar_shares sliced(const bpar_pattern *pattern, const bpar_shares *shares, long width,
                          int rank)
{
    bpar_shares slices = {0};
    BPAR_EACH (share, shares) {
        if (share->rank != rank && !pattern->result_bytes)
            continue;
        for (bpar_box rest = share->block; !bpar_box_empty(&rest);) {
            BPAR_PUSH(&slices, *share);
            BPAR_LAST(&slices)->block = bpar_take_first(pattern, &rest, width);
        }
    }
    return slices;
}

static void run_parallel(bpar_planner *self, const bpar_pattern *pattern, const bpar_shares *shares)
{
    long width = pattern->order == BPAR_PARALLEL ? seat_of(self, shares->items->step)->slicing : 0;
    bpar_shares slices = width ? sliced(pattern, shares, width, self->rank) : (bpar_shares){0};
    run_own(self, width ? &slices : shares, width ? BPAR_RUN_EITHER_WAY : BPAR_RUN);
    fold_parts(self, width ? &slices : shares);
    BPAR_RELEASE(&slices);
}

static void pass_result(bpar_planner *self, const bpar_shares *shares)
{
    const bpar_share *first = shares->items, *last = BPAR_LAST(shares);
    const bpar_share errand = {.step = first->step};
    if (self->rank == 0 && first->rank != 0)
        add_call(self, &errand, 0, first->rank);
    BPAR_EACH (share, shares)
        if (share->rank == self->rank)
            add_call(self, share, share == first ? 0 : share[-1].rank,
                     share == last ? 0 : share[1].rank);
    if (self->rank == 0 && last->rank != 0)
        add_call(self, &errand, last->rank, 0);
    bpar_close_action(self, BPAR_PASS);
}

static void plan_step(bpar_planner *self, const bpar_pattern *pattern, const bpar_shares *shares)
{
    if (self->states) {
        bpar_stage_common_reads(self, shares);
        bpar_stage_exchange(self, shares);
    }
    bool in_turn = pattern->order == BPAR_RELAY || pattern->order == BPAR_SINGLE;
    if (pattern->result_bytes && (in_turn || pattern->term_bytes)) {
        pass_result(self, shares);
    } else {
        run_parallel(self, pattern, shares);
    }
    if (self->states)
        bpar_stage_writes(self, shares);
}

// ---- Pipelines ----

// Otherwise each rank's first tile would take all its page faults while the next rank waits.
static void populate(bpar_planner *self, const bpar_pattern *pattern, const bpar_share *share)
{
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        if (!bpar_touch_writes(touch))
            continue;
        int slot = bpar_touch_view(self->chain, touch)->slot;
        bpar_find_boxes(self, touch, &share->block);
        BPAR_EACH (box, &self->boxes)
            if (self->rank == 0 ||
                !bpar_region_meets(&self->states[slot]->peers[self->rank].owned, box))
                BPAR_PUSH(&self->plan.moves, (bpar_move){.slot = slot, .box = *box});
    }
}

// A row of tiles starts a stage after the row above, once its rank has finished its last row.
static long *starting_stages(const bpar_shares *rows, long tiles, int ranks)
{
    long *starts = BPAR_NEW(long, rows->count), *free_at = BPAR_NEW(long, ranks);
    for (long row = 0; row < rows->count; row++) {
        starts[row] = bpar_max(row ? starts[row - 1] + 1 : 0, free_at[rows->items[row].rank]);
        free_at[rows->items[row].rank] = starts[row] + tiles;
    }
    free(free_at);
    return starts;
}

static bpar_share tile_of(bpar_share row, long tile, long tiles, long grain)
{
    long begin = row.block.begin[1], width = bpar_box_width(&row.block, 1);
    grain = grain > 1 && width >= tiles * grain ? grain : 1;
    long grains = bpar_ceil_divide(width, grain);
    row.block.begin[1] = begin + grains * tile / tiles * grain;
    row.block.end[1] = begin + bpar_min(width, grains * (tile + 1) / tiles * grain);
    return row;
}

static void plan_pipeline(bpar_planner *self, const bpar_shares *rows, long tiles, int ranks)
{
    BPAR_EACH (row, rows)
        if (row->rank == self->rank && tiles > 1)
            populate(self, bpar_step_pattern(self->chain, row->step), row);
    bpar_close_action(self, BPAR_POPULATE);
    long grain = bpar_step_pattern(self->chain, rows->items->step)->grain[1];
    long *starts = starting_stages(rows, tiles, ranks);
    bpar_shares all = {0}, now = {0};
    for (long stage = 0, first = 0; stage < starts[rows->count - 1] + tiles; stage++) {
        first += stage == starts[first] + tiles;
        now.count = 0;
        for (long row = first; row < rows->count && starts[row] <= stage; row++)
            BPAR_PUSH(&now, tile_of(rows->items[row], stage - starts[row], tiles, grain));
        bpar_stage_exchange(self, &now);
        run_own(self, &now, BPAR_RUN);
        bpar_stage_writes(self, &now);
        BPAR_EACH (tile, &now)
            BPAR_PUSH(&all, *tile);
    }
    fold_parts(self, &all);
    BPAR_RELEASE(&all);
    BPAR_RELEASE(&now);
    free(starts);
}

static void plan_alone(bpar_planner *self, long step, const bpar_cells *cells, int ranks)
{
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, step);
    bpar_shares shares = {0};
    find_shares(self, step, cells, &shares);
    if (pattern->order == BPAR_PIPELINE && shares.count > 1 && self->states)
        plan_pipeline(self, &shares, seat_of(self, step)->slicing, ranks);
    else if (shares.count)
        plan_step(self, pattern, &shares);
    BPAR_EACH (share, &shares)
        if (share->rank == self->rank)
            count_work(self, share);
    BPAR_RELEASE(&shares);
}

// ---- Batches ----

static bool overlapped_share(const bpar_planner *self, long step, bpar_cell_of cell,
                             bpar_share *share)
{
    const bpar_beat *beat = &self->schedule->beats.items[step];
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        cell.box.begin[k] -= beat->before[k];
        cell.box.end[k] += beat->after[k];
    }
    return share_in(self, step, &cell, share);
}

// The steps of first..end that are the first of their pattern, or with `backwards` the last.
static bpar_int_vector distinct_steps(const bpar_chain *chain, long first, long end, bool backwards)
{
    bpar_int_vector steps = {0};
    long *chosen = BPAR_NEW(long, chain->patterns.count);
    for (long i = 0; i < end - first; i++) {
        long step = backwards ? first + i : end - 1 - i;
        chosen[chain->steps.items[step]] = step;
    }
    for (long step = first; step < end; step++)
        if (chosen[chain->steps.items[step]] == step)
            BPAR_PUSH(&steps, (int)step);
    free(chosen);
    return steps;
}

// Overlaps only shrink, so a pattern's first step needs all that its later ones do.
static void exchange_for_batch(bpar_planner *self, long first, long end, const bpar_cells *cells)
{
    bpar_int_vector steps = distinct_steps(self->chain, first, end, false);
    long slots = self->chain->allocations.count;
    bpar_region *produced = BPAR_NEW(bpar_region, slots);
    bpar_share share;
    BPAR_EACH (cell, cells) {
        BPAR_EACH (step, &steps)
            if (overlapped_share(self, *step, *cell, &share))
                bpar_stage_needs(self, &share, produced);
        for (long slot = 0; slot < slots; slot++)
            bpar_region_release(&produced[slot]);
    }
    bpar_close_exchange(self);
    free(produced);
    BPAR_RELEASE(&steps);
}

static void record_batch(bpar_planner *self, long first, long end, const bpar_cells *cells)
{
    bpar_int_vector steps = distinct_steps(self->chain, first, end, true);
    bpar_shares shares = {0};
    BPAR_EACH (step, &steps) {
        find_shares(self, *step, cells, &shares);
        if (shares.count)
            bpar_stage_writes(self, &shares);
    }
    BPAR_RELEASE(&shares);
    BPAR_RELEASE(&steps);
}

static void plan_batch(bpar_planner *self, long first, long end, const bpar_cells *cells)
{
    if (self->states)
        exchange_for_batch(self, first, end, cells);
    bpar_share share;
    BPAR_EACH (cell, cells)
        for (long step = first; step < end && cell->owner == self->rank; step++) {
            if (overlapped_share(self, step, *cell, &share))
                add_call(self, &share, self->rank, self->rank);
            if (share_in(self, step, cell, &share))
                count_work(self, &share);
        }
    bpar_close_action(self, BPAR_SWEEP);
    if (self->states)
        record_batch(self, first, end, cells);
}

// ---- Pivot batches ----

static bpar_cell_of part_of(bpar_cell_of cell, long begin, long end)
{
    cell.box.begin[0] = bpar_max(cell.box.begin[0], begin);
    cell.box.end[0] = bpar_min(cell.box.end[0], end);
    return cell;
}

static bpar_cell_of band_for(const bpar_planner *self, long first, int rank)
{
    const bpar_beat *beat = &self->schedule->beats.items[first];
    return (bpar_cell_of){rank,
                          {{beat->band_begin, -BPAR_UNBOUNDED, -BPAR_UNBOUNDED, 0},
                           {beat->band_end, BPAR_UNBOUNDED, BPAR_UNBOUNDED, 1}}};
}

// Everything is fetched as it was before the batch.
static void exchange_for_band(bpar_planner *self, long first, long end, const bpar_cells *cells)
{

    bpar_cell_of band = band_for(self, first, 0);
    bpar_shares shares = {0};
    bpar_share share;
    for (long step = first; step < end; step++)
        if (share_in(self, step, &band, &share))
            BPAR_PUSH(&shares, share);
    bpar_stage_needs_everywhere(self, &shares);
    for (long step = first; step < end; step++) {
        find_shares(self, step, cells, &shares);
        BPAR_EACH (each, &shares)
            bpar_stage_needs(self, each, NULL);
    }
    bpar_close_exchange(self);
    BPAR_RELEASE(&shares);
}

static void sweep_beside_band(bpar_planner *self, long first, long end, bpar_cell_of part)
{
    bpar_share share;
    for (long step = first; step < end; step++)
        if (share_in(self, step, &part, &share))
            add_call(self, &share, self->rank, self->rank);
    bpar_close_action(self, BPAR_SWEEP_BESIDE_BAND);
}

static void plan_pivot_batch(bpar_planner *self, long first, long end, const bpar_cells *cells)
{
    if (self->states)
        exchange_for_band(self, first, end, cells);
    bpar_cell_of band = band_for(self, first, self->rank);
    bpar_share share;
    for (long step = first; step < end; step++) {
        if (!share_in(self, step, &band, &share))
            share.block = (bpar_box){0};
        add_call(self, &share, self->rank, self->rank);
    }
    bpar_close_action(self, BPAR_RUN_BAND);
    BPAR_EACH (cell, cells) {
        if (cell->owner != self->rank)
            continue;
        sweep_beside_band(self, first, end, part_of(*cell, -BPAR_UNBOUNDED, band.box.begin[0]));
        sweep_beside_band(self, first, end, part_of(*cell, band.box.end[0], BPAR_UNBOUNDED));
        for (long step = first; step < end; step++)
            if (share_in(self, step, cell, &share))
                count_work(self, &share);
    }
    if (self->states)
        record_batch(self, first, end, cells);
}

// ---- Chains ----

bpar_plan bpar_plan_chain(const bpar_chain *chain, const bpar_schedule *schedule, int rank,
                          bpar_coherence *const *states)
{
    bpar_planner self = {chain, schedule, states, .rank = rank};
    bpar_cells cells = {0};
    for (long first = 0, end = 0; first < chain->steps.count; first = end) {
        end = first + 1;
        while (end < chain->steps.count && schedule->beats.items[end].joins)
            end++;
        const bpar_template *template = &schedule->templates.items[seat_of(&self, first)->template];
        bpar_template_cells(template, BPAR_ANY_RANK, &cells);
        self.crowded = cells.count > (long)FEW_BLOCKS * template->placement.ranks;
        if (schedule->beats.items[first].band_begin < schedule->beats.items[first].band_end)
            plan_pivot_batch(&self, first, end, &cells);
        else if (end - first > 1)
            plan_batch(&self, first, end, &cells);
        else
            plan_alone(&self, first, &cells, template->placement.ranks);
    }
    for (long slot = 0; states && slot < chain->allocations.count; slot++)
        bpar_coherence_prune(states[slot]);
    BPAR_RELEASE(&self.asked);
    BPAR_RELEASE(&cells);
    BPAR_RELEASE(&self.boxes);
    return self.plan;
}

static void settled_boxes(const bpar_coherence *state, const bpar_layout *layout,
                          const bpar_box *cell, const bpar_box *limit, bpar_box_vector *boxes)
{
    bpar_box subscripts = bpar_layout_subscripts(layout, cell);
    bpar_view_boxes(&layout->view, &state->shape, &subscripts, boxes);
    bpar_boxes_restrict(boxes, limit, 1);
}

void bpar_plan_settling(bpar_coherence *state, const bpar_layout *layout, const bpar_box *box,
                        bpar_moves *moves)
{
    bpar_cells cells = {0};
    bpar_box_vector boxes = {0};
    bpar_template_cells(&layout->template, BPAR_ANY_RANK, &cells);
    BPAR_EACH (cell, &cells) {
        settled_boxes(state, layout, &cell->box, box, &boxes);
        BPAR_EACH (part, &boxes)
            bpar_coherence_need(state, cell->owner, part, 0, moves);
    }
    BPAR_EACH (cell, &cells) {
        settled_boxes(state, layout, &cell->box, box, &boxes);
        BPAR_EACH (part, &boxes) {
            // Removing it first makes one box of what the owner has there in pieces.
            bpar_coherence_write(state, cell->owner, part);
            bpar_region_remove(&state->peers[cell->owner].owned, part);
            bpar_region_add(&state->peers[cell->owner].owned, part);
        }
    }
    BPAR_RELEASE(&boxes);
    BPAR_RELEASE(&cells);
}

void bpar_plan_release(bpar_plan *plan)
{
    BPAR_RELEASE(&plan->actions);
    BPAR_RELEASE(&plan->moves);
    BPAR_RELEASE(&plan->calls);
}
