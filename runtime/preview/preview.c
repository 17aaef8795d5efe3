#include "preview/preview.h"

#include "base/allocate.h"
#include "preview/staging.h"
#include "schedule/footprint.h"
#include "schedule/plan.h"
#include "schedule/search.h"
#include "transport/transport.h"

#include <math.h>

typedef struct {
    bpar_staging staging;
    bpar_option option;
    int ranks;
    bpar_array_preview *arrays; // as the nest numbers them
} previewer;

static bpar_array_preview *array_in(const previewer *self, int slot)
{
    return &self->arrays[self->staging.arrays.items[slot].array];
}

static bpar_option placed(const bpar_staging *staging, int ranks)
{
    long slots = staging->arrays.count;
    bpar_machine machine = {ranks, true, BPAR_SHARED_MEMORY.latency,
                            BPAR_SHARED_MEMORY.seconds_per_byte, .memory = INFINITY};
    bpar_machine_find_caches(&machine, 0);
    bpar_standing *standings = BPAR_NEW(bpar_standing, slots);
    for (long slot = 0; slot < slots; slot++)
        standings[slot].shape = staging->arrays.items[slot].shape;
    bpar_coherence **states = BPAR_NEW(bpar_coherence *, slots);
    const bpar_placement **wishes = BPAR_NEW(const bpar_placement *, slots);
    bpar_situation situation = {&staging->chain, &machine, standings,
                                states,          wishes,   BPAR_FIRST_SECONDS_PER_OPERATION};
    bpar_grouping grouping = bpar_group_chain(&staging->chain);
    bpar_option option =
        bpar_place_chain(&situation, &grouping, ranks > 1 ? BPAR_FOR_NOW : BPAR_AT_HOME);
    bpar_option_finish(&option, &situation, &grouping);
    bpar_search_placements(&option, &situation, &grouping);
    bpar_grouping_release(&grouping);
    free((void *)wishes);
    free((void *)states);
    free(standings);
    return option;
}

// ---- Holdings ----

static bpar_placement placement_of(const bpar_layout *layout)
{
    const bpar_placement *cells = &layout->template.placement;
    bpar_placement placement = {layout->view.dims, cells->ranks, .block = {1, 1, 1, 1}};
    long corner[BPAR_DIMS] = {0};
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        if (!bpar_template_cuts(&layout->template, k))
            continue;
        placement.block[layout->dim[k]] = cells->block[k];
        placement.step[layout->dim[k]] = cells->step[k];
        placement.offset[layout->dim[k]] = cells->offset[k];
        corner[layout->dim[k]] = layout->template.hull.begin[k];
    }
    placement.first =
        bpar_modulo(bpar_template_owner(&layout->template, layout->template.hull.begin) -
                        bpar_owner(&placement, corner),
                    placement.ranks);
    return placement;
}

static void hold_by_layout(bpar_array_preview *array, const bpar_layout *layout)
{
    array->placement = placement_of(layout);
    bpar_cells cells = {0};
    bpar_template_cells(&layout->template, BPAR_ANY_RANK, &cells);
    BPAR_EACH (cell, &cells) {
        bpar_box held = array->subscripts;
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
            long dim = layout->dim[k];
            if (dim < 0)
                continue;
            held.begin[dim] = bpar_max(held.begin[dim], cell->box.begin[k]);
            held.end[dim] = bpar_min(held.end[dim], cell->box.end[k]);
        }
        if (!bpar_box_empty(&held))
            BPAR_PUSH(&array->holdings, (bpar_holding){cell->owner, held});
    }
    BPAR_RELEASE(&cells);
}

static bpar_box_vector boxes_of(const previewer *self, int slot, const bpar_box *subscripts)
{
    bpar_box_vector boxes = {0};
    bpar_view_boxes(&self->staging.chain.views.items[slot], &self->staging.arrays.items[slot].shape,
                    subscripts, &boxes);
    return boxes;
}

static void hold_by_state(const previewer *self, int slot, const bpar_coherence *state)
{
    bpar_array_preview *array = array_in(self, slot);
    bpar_box_vector hull = boxes_of(self, slot, &array->subscripts);
    for (int rank = 0; rank < self->ranks; rank++) {
        bpar_box_vector owned = {0};
        BPAR_EACH (part, &hull)
            bpar_region_collect(&state->peers[rank].owned, part, &owned);
        BPAR_EACH (box, &owned)
            BPAR_PUSH(&array->holdings,
                      (bpar_holding){rank, bpar_staged_subscripts(&self->staging, slot, box)});
        BPAR_RELEASE(&owned);
    }
    BPAR_RELEASE(&hull);
}

static bpar_coherence *state_in_place(const previewer *self, int slot, int rank)
{
    const bpar_array_preview *array = array_in(self, slot);
    bpar_coherence *state =
        bpar_coherence_new(rank, self->ranks, &self->staging.arrays.items[slot].shape);
    for (long i = 0; i < array->holdings.count && array->placement.dims; i++) {
        const bpar_holding *holding = &array->holdings.items[i];
        bpar_box_vector boxes = boxes_of(self, slot, &holding->subscripts);
        BPAR_EACH (box, &boxes)
            bpar_coherence_write(state, holding->owner, box);
        BPAR_RELEASE(&boxes);
    }
    return state;
}

// ---- Passages ----

static bpar_passage *passage_for(bpar_array_preview *array, bpar_passage wanted)
{
    for (long i = array->passages.count - 1; i >= 0 && array->passages.items[i].to == wanted.to;
         i--)
        if (array->passages.items[i].kind == wanted.kind &&
            array->passages.items[i].from == wanted.from)
            return &array->passages.items[i];
    BPAR_PUSH(&array->passages, wanted);
    return BPAR_LAST(&array->passages);
}

// A message counts where it is received, and a collective on rank 0.
static void note_move(const previewer *self, bpar_action_kind kind, const bpar_move *move, int rank)
{
    bpar_passage wanted;
    if ((kind == BPAR_EXCHANGE || kind == BPAR_BEGIN_EXCHANGE) && !move->sends)
        wanted = (bpar_passage){BPAR_SENT, move->peer, .to = rank};
    else if (kind == BPAR_PUBLISH && rank == 0)
        wanted = (bpar_passage){BPAR_PUBLISHED, .from = move->peer};
    else if (kind == BPAR_TALLY && rank == 0)
        wanted = (bpar_passage){.kind = BPAR_SUMMED};
    else
        return;
    bpar_passage *passage = passage_for(array_in(self, move->slot), wanted);
    bpar_box subscripts = bpar_staged_subscripts(&self->staging, move->slot, &move->box);
    passage->bytes += bpar_box_elements(BPAR_DIMS, &move->box);
    bpar_region_add(&passage->subscripts, &subscripts);
}

static void plan_rank(const previewer *self, int rank)
{
    long slots = self->staging.arrays.count;
    bpar_coherence **states = BPAR_NEW(bpar_coherence *, slots);
    for (int slot = 0; slot < slots; slot++)
        states[slot] = state_in_place(self, slot, rank);
    bpar_plan plan = bpar_plan_chain(&self->staging.chain, &self->option.schedule, rank, states);
    BPAR_EACH (action, &plan.actions)
        for (long i = 0; i < action->count && action->kind < BPAR_RUN; i++)
            note_move(self, action->kind, &plan.moves.items[action->first + i], rank);
    bpar_plan_release(&plan);
    for (int slot = 0; slot < slots; slot++) {
        if (rank == 0 && !array_in(self, slot)->placement.dims)
            hold_by_state(self, slot, states[slot]);
        bpar_coherence_release(states[slot]);
    }
    free((void *)states);
}

static void fill_in(previewer *self)
{
    long slots = self->staging.arrays.count;
    self->option = placed(&self->staging, self->ranks);
    for (int slot = 0; slot < slots; slot++) {
        array_in(self, slot)->subscripts = self->staging.arrays.items[slot].subscripts;
        array_in(self, slot)->written = self->staging.arrays.items[slot].written;
        if (bpar_layout_exists(&self->option.layouts[slot]))
            hold_by_layout(array_in(self, slot), &self->option.layouts[slot]);
    }
    for (int rank = 0; rank < self->ranks && slots; rank++)
        plan_rank(self, rank);
    bpar_option_release(&self->option);
}

bool bpar_preview_nest(const bpar_nest *nest, int ranks, bpar_preview *preview)
{
    previewer self = {.ranks = ranks};
    bool accepted = bpar_stage_nest(&self.staging, nest);
    if (accepted && nest->array_count) {
        for (int i = 0; i < nest->array_count; i++)
            BPAR_PUSH(preview, (bpar_array_preview){0});
        self.arrays = preview->items + preview->count - nest->array_count;
        fill_in(&self);
    }
    bpar_staging_release(&self.staging);
    return accepted;
}

void bpar_preview_release(bpar_preview *preview)
{
    BPAR_EACH (array, preview) {
        BPAR_EACH (passage, &array->passages)
            bpar_region_release(&passage->subscripts);
        BPAR_RELEASE(&array->passages);
        BPAR_RELEASE(&array->holdings);
    }
    BPAR_RELEASE(preview);
}
