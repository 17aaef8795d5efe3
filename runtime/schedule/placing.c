#include "schedule/placing.h"

#include "base/allocate.h"
#include "schedule/batch.h"
#include "schedule/candidates.h"
#include "schedule/tiles.h"

#include <math.h>
#include <string.h>

// Even for good, of two equally quick templates the one that moves less is better.
static const double LASTING_MOVE_WEIGHT = 0.01;
// A later candidate must be better than an earlier one by this part of its running time.
static const double MARGIN = 0.01;

typedef struct {
    const bpar_situation *situation;
    bpar_aim aim;
    bpar_option option;
    bpar_layout *settled; // by slot
    bpar_candidates candidates;
} placer;

static const bpar_candidate *cheapest(placer *self, const bpar_group *group)
{
    double weight = self->aim == BPAR_FOR_GOOD ? LASTING_MOVE_WEIGHT : 1, least = INFINITY;
    const bpar_candidate *best = self->candidates.items;
    bpar_cost best_cost = {0};
    BPAR_EACH (candidate, &self->candidates) {
        bpar_cost cost =
            bpar_group_cost(self->situation, group, &candidate->template, self->settled);
        if (cost.run * (1 + MARGIN) + weight * cost.move < least) {
            least = cost.run + weight * cost.move;
            best = candidate, best_cost = cost;
        }
    }
    self->option.cost.run += best_cost.run;
    self->option.cost.move += best_cost.move;
    return best;
}

// Such a layout is kept as it is, so that the chain's next run finds the same standings.
static bool leads_to(const bpar_layout *layout, const bpar_chain *chain, const bpar_member *member,
                     const bpar_template *template)
{
    if (!bpar_layout_exists(layout))
        return false;
    bpar_template following = bpar_layout_follow(layout, chain, member);
    return memcmp(&following, template, sizeof following) == 0;
}

static void settle_members(const placer *self, const bpar_group *group,
                           const bpar_candidate *chosen)
{
    const bpar_situation *situation = self->situation;
    BPAR_EACH (member, &group->members) {
        int slot = situation->chain->views.items[member->view].slot;
        const bpar_layout *old = &situation->standings[slot].layout;
        if (bpar_layout_exists(&self->settled[slot]))
            continue;
        bpar_layout given = bpar_layout_given(situation->chain, member, &chosen->template);
        bool cut = bpar_template_size(&chosen->template) > 1;
        bool kept = slot == chosen->followed ||
                    (cut && leads_to(old, situation->chain, member, &chosen->template));
        if (!kept && cut && (member->written || !bpar_layout_exists(old)))
            self->option.layouts[slot] = given;
        self->settled[slot] = kept ? *old : given;
    }
}

static void place_group(placer *self, const bpar_group *group)
{
    bpar_template home = bpar_template_whole(self->situation->machine->ranks, 0);
    self->candidates.count = 0;
    if (self->aim == BPAR_AT_HOME)
        BPAR_PUSH(&self->candidates, (bpar_candidate){home, -1});
    else
        bpar_find_candidates(self->situation, group, self->settled, &self->candidates);
    const bpar_candidate *chosen = cheapest(self, group);
    settle_members(self, group, chosen);
    BPAR_PUSH(&self->option.schedule.templates, chosen->template);
    self->option.at_home &= bpar_template_size(&chosen->template) == 1 &&
                            bpar_template_owner(&chosen->template, home.hull.begin) == 0;
}

bpar_option bpar_place_chain(const bpar_situation *situation, const bpar_grouping *grouping,
                             bpar_aim aim)
{
    const bpar_machine *machine = situation->machine;
    long slots = situation->chain->allocations.count;
    placer self = {situation,
                   aim,
                   {.layouts = BPAR_NEW(bpar_layout, slots), .at_home = true},
                   .settled = BPAR_NEW(bpar_layout, slots)};
    BPAR_EACH (group, &grouping->groups)
        place_group(&self, group);
    if (!self.option.at_home)
        self.option.cost.run += machine->latency * (2 + log2(machine->ranks));
    BPAR_RELEASE(&self.candidates);
    free(self.settled);
    return self.option;
}

void bpar_option_finish(bpar_option *option, const bpar_situation *situation,
                        const bpar_grouping *grouping)
{
    const bpar_chain *chain = situation->chain;
    for (long i = 0; i < chain->patterns.count; i++) {
        bpar_seat seat = grouping->seats[i];
        const bpar_pattern *pattern = &chain->patterns.items[i];
        const bpar_machine *machine = situation->machine;
        seat.slicing = pattern->order == BPAR_PIPELINE
                           ? bpar_pipeline_tiles(pattern, machine->ranks, machine)
                           : bpar_slice_width(chain, pattern, machine);
        BPAR_PUSH(&option->schedule.seats, seat);
    }
    const bpar_shape **shapes = BPAR_NEW(const bpar_shape *, chain->allocations.count);
    for (long slot = 0; slot < chain->allocations.count; slot++)
        shapes[slot] = &situation->standings[slot].shape;
    bpar_batch_steps(grouping, shapes, situation->machine, &option->schedule);
    free((void *)shapes);
}

void bpar_option_release(bpar_option *option)
{
    bpar_schedule_release(&option->schedule);
    free(option->layouts);
}
