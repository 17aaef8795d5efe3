// Branch and bound: steps are placed one by one, while the bytes so far stay below the best total.
#include "schedule/search.h"

#include "schedule/count.h"

enum {
    MOST_STEPS = 12,
    MOST_TURNS = 32,  // blocks to a rank
    SHORT_LOOP = 128, // up to here every d, s and offset is tried; beyond, those that align
    MOST_PERIODS = 4, // between two references that are to meet
    MOST_TRIALS = 200000,
    BYTES_PER_TRIAL = 8192, // moving so many takes about as long as a trial
};

typedef BPAR_VECTOR(long) long_vector;

typedef struct {
    const bpar_chain *chain;
    const bpar_group *group;
    int ranks;
    long count, longest; // steps, and the most iterations that one has
    long block;          // the d being tried
    long trials_left, least;
    // By family, in the group's order, where each shares an array with an earlier one.
    bpar_placed_step *step_of[MOST_STEPS];
    bpar_template tried[MOST_STEPS], best[MOST_STEPS];
    bpar_placed_step steps[MOST_STEPS]; // in the chain's order
} searcher;

static long iterations_of(const bpar_family *family)
{
    return bpar_box_width(&family->heaviest->domain, 0);
}

static bool is_countable(const bpar_situation *situation, const bpar_group *group,
                         const bpar_family *family)
{
    const bpar_chain *chain = situation->chain;
    const bpar_pattern *pattern = family->heaviest;
    BPAR_EACH_TOUCH (touch, chain, pattern) {
        const bpar_view *view = bpar_touch_view(chain, touch);
        if (view->dims != 1 || !bpar_span_follows(touch->spans, 0) || touch->mode > BPAR_UPDATE ||
            situation->states[view->slot] || situation->standings[view->slot].blank > 0 ||
            situation->wishes[touch->view])
            return false;
    }
    return pattern->axes == 1 && family->seat.axis[0] == 0 && family->launches == 1 &&
           !(pattern->flags & BPAR_UNEVEN) &&
           2 * iterations_of(family) > iterations_of(group->lead);
}

// Each array must be the group's alone, and seen through one view.
static bool can_search(const bpar_situation *situation, const bpar_grouping *grouping,
                       const bpar_group *group)
{
    BPAR_EACH (family, &group->families)
        if (!is_countable(situation, group, *family))
            return false;
    BPAR_EACH (other, &grouping->groups)
        BPAR_EACH (member, &group->members)
            if (other != group && bpar_group_member(other, member->view))
                return false;
    return group->families.count <= MOST_STEPS;
}

// Returns the most iterations that a rank gets.
static long place(searcher *self, long family, const bpar_template *template)
{
    long loads[BPAR_MOST_COUNTED_RANKS] = {0}, most = 0, kept = 0;
    bpar_placed_step *step = self->step_of[family];
    self->tried[family] = *template;
    bpar_template_cells(template, BPAR_ANY_RANK, &step->cells);
    BPAR_EACH (cell, &step->cells) {
        bpar_cell_of share = *cell;
        if (!bpar_seat_iterations(&self->group->families.items[family]->seat,
                                  &step->pattern->domain, &cell->box, &share.box))
            continue;
        most = bpar_max(most, loads[share.owner] += bpar_box_width(&share.box, 0));
        step->cells.items[kept++] = share;
    }
    step->cells.count = kept;
    return most;
}

static long bytes_so_far(const searcher *self, long limit)
{
    long bytes = 0;
    for (long i = 0; i < self->group->members.count && bytes < limit; i++)
        bytes += bpar_count_bytes(self->chain, self->group->members.items[i].view, self->steps,
                                  self->count);
    return bytes;
}

static void add_distinct(long_vector *numbers, long number)
{
    BPAR_EACH (known, numbers)
        if (*known == number)
            return;
    BPAR_PUSH(numbers, number);
}

// The offsets at which a family meets an earlier one on some element.
static void add_meeting_offsets(const searcher *self, long family, long earlier,
                                long_vector *offsets)
{
    const bpar_family *ours = self->group->families.items[family];
    const bpar_family *theirs = self->group->families.items[earlier];
    long base =
        self->tried[earlier].placement.offset[0] + theirs->seat.shift[0] - ours->seat.shift[0];
    BPAR_EACH_TOUCH (a, self->chain, ours->heaviest)
        BPAR_EACH_TOUCH (b, self->chain, theirs->heaviest)
            if (a->view == b->view)
                add_distinct(offsets, bpar_modulo(base + a->spans[0].low - b->spans[0].low,
                                                  self->block * self->ranks));
}

// An offset of d is a step of s0, so offsets up to d * p cover every s0.
static long_vector offsets_for(const searcher *self, long family)
{
    long_vector offsets = {0};
    long period = self->block * self->ranks;
    for (long earlier = 0; earlier < family; earlier++)
        add_meeting_offsets(self, family, earlier, &offsets);
    if (!offsets.count)
        BPAR_PUSH(&offsets,
                  bpar_modulo(-self->group->families.items[family]->positions.begin[0], period));
    for (long offset = 0; offset < period && self->longest <= SHORT_LOOP; offset++)
        add_distinct(&offsets, offset);
    return offsets;
}

static void place_from(searcher *self, long family);

static void try_placement(searcher *self, long family, long step, long offset)
{
    bpar_template template = bpar_template_whole(self->ranks, 0);
    template.hull = self->group->families.items[family]->positions;
    template.placement.block[0] = self->block;
    template.placement.step[0] = step;
    template.placement.offset[0] = offset;
    long fair = bpar_ceil_divide(self->longest, self->ranks), bytes;
    self->trials_left--;
    if (place(self, family, &template) > fair + fair / MOST_TURNS ||
        (bytes = bytes_so_far(self, self->least)) >= self->least)
        return;
    if (family + 1 < self->count) {
        place_from(self, family + 1);
        return;
    }
    self->least = bytes;
    for (long i = 0; i < self->count; i++)
        self->best[i] = self->tried[i];
}

static void place_from(searcher *self, long family)
{
    long_vector offsets = offsets_for(self, family);
    long steps = family && self->longest <= SHORT_LOOP ? self->ranks : 2;
    for (long step = 1; step < steps; step++)
        BPAR_EACH (offset, &offsets)
            if (bpar_gcd(step, self->ranks) == 1 && self->least && self->trials_left > 0)
                try_placement(self, family, step, *offset);
    self->step_of[family]->cells.count = 0;
    BPAR_RELEASE(&offsets);
}

// Two references meet if their distance is a multiple of d * p.
static void add_meeting_blocks(const searcher *self, const bpar_pattern *pattern,
                               long_vector *blocks)
{
    BPAR_EACH_TOUCH (a, self->chain, pattern)
        BPAR_EACH_TOUCH (b, self->chain, pattern)
            for (long periods = 1; a->view == b->view && periods <= MOST_PERIODS; periods++)
                add_distinct(blocks, (a->spans[0].low - b->spans[0].low) / (periods * self->ranks));
}

static void search(searcher *self)
{
    long_vector blocks = {0};
    long widest = bpar_ceil_divide(self->longest, self->ranks);
    for (long block = widest; block > 0 && self->longest <= SHORT_LOOP; block--)
        BPAR_PUSH(&blocks, block);
    for (long i = 0; i < self->count; i++)
        add_meeting_blocks(self, self->steps[i].pattern, &blocks);
    for (long i = 0; i < self->count; i++)
        self->steps[i].cells.count = 0;
    BPAR_EACH (block, &blocks)
        if ((self->block = *block) * MOST_TURNS >= widest && *block <= widest)
            place_from(self, 0);
    BPAR_RELEASE(&blocks);
}

static void list_steps(searcher *self)
{
    bpar_family *const *families = self->group->families.items;
    for (long family = 0; family < self->count; family++) {
        long turn = 0;
        for (long other = 0; other < self->count; other++)
            turn += families[other]->heaviest < families[family]->heaviest;
        self->step_of[family] = &self->steps[turn];
        self->steps[turn].pattern = families[family]->heaviest;
        self->longest = bpar_max(self->longest, iterations_of(families[family]));
    }
}

// The steps no longer share a template, and so cannot share a batch.
static void adopt(const searcher *self, bpar_option *option)
{
    const bpar_chain *chain = self->chain;
    bpar_schedule *schedule = &option->schedule;
    for (long i = 0; i < self->count; i++) {
        const bpar_family *family = self->group->families.items[i];
        long pattern = family->heaviest - chain->patterns.items;
        schedule->seats.items[pattern].template = (int)schedule->templates.count;
        BPAR_PUSH(&schedule->templates, self->best[i]);
        for (long step = 0; step < chain->steps.count; step++)
            if (chain->steps.items[step] == pattern)
                schedule->beats.items[step] = (bpar_beat){0};
        BPAR_EACH (member, &self->group->members)
            if (member->family == family)
                option->layouts[chain->views.items[member->view].slot] =
                    bpar_layout_given(chain, member, &self->best[i]);
    }
}

// Returns the bytes that the group will send.
static long improve(bpar_option *option, const bpar_situation *situation, const bpar_group *group)
{
    bpar_template present = option->schedule.templates.items[group->lead->seat.template];
    searcher self = {situation->chain, group, situation->machine->ranks,
                     .count = group->families.count};
    list_steps(&self);
    for (long family = 0; family < self.count; family++)
        place(&self, family, &present);
    long before = self.least = bytes_so_far(&self, BPAR_UNBOUNDED);
    self.trials_left =
        situation->machine->always ? MOST_TRIALS : bpar_min(before / BYTES_PER_TRIAL, MOST_TRIALS);
    if (bpar_template_size(&present) > 1)
        search(&self);
    if (self.least < before)
        adopt(&self, option);
    for (long i = 0; i < self.count; i++)
        BPAR_RELEASE(&self.steps[i].cells);
    return self.least;
}

void bpar_search_placements(bpar_option *option, const bpar_situation *situation,
                            const bpar_grouping *grouping)
{
    const bpar_chain *chain = situation->chain;
    option->predicted_bytes = -1;
    if (option->at_home || situation->machine->ranks > BPAR_MOST_COUNTED_RANKS ||
        chain->views.count > chain->allocations.count)
        return;
    long bytes = 0, counted = 0;
    BPAR_EACH (group, &grouping->groups)
        if (can_search(situation, grouping, group)) {
            bytes += improve(option, situation, group);
            counted++;
        }
    if (counted == grouping->groups.count)
        option->predicted_bytes = bytes;
}
