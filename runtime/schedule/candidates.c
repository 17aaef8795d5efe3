#include "schedule/candidates.h"

#include "schedule/footprint.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    UNEVEN_TURNS = 16,    // blocks to a rank; planning takes time for each
    MOST_TERM_TURNS = 64, // likewise, for a sum that touches memory
    MOST_CELLS = 2048,    // in a user's placement
    MOST_FOLLOWED = 4,
};

static const double TERM_BLOCK_BYTES = 1 << 20;
// Planning a block takes a few microseconds on every rank.
static const double LEAST_TURN_SECONDS = 1e-4;
// When every rank must take part, how much worse a balance may be to leave the data in place.
static const double TOLERATED_IMBALANCE = 1.34;

static void offer(bpar_candidates *candidates, bpar_template template, int followed)
{
    BPAR_EACH (known, candidates)
        if (memcmp(&known->template, &template, sizeof template) == 0)
            return;
    BPAR_PUSH(candidates, (bpar_candidate){template, followed});
}

// A sum whose terms dwarf its data is dealt out in turns, so that ranks can work ahead.
static long term_turns(const bpar_chain *chain, const bpar_pattern *pattern, int ranks)
{
    double terms = (double)pattern->term_bytes * (double)bpar_box_width(&pattern->domain, 0);
    double data = 0;
    BPAR_EACH_TOUCH (touch, chain, pattern)
        data += bpar_touch_volume(chain, touch);
    double turns = terms / ranks / TERM_BLOCK_BYTES;
    bool costly = pattern->operations > 4 * terms;
    if (turns < 4 || (terms < 4 * data && !costly))
        return 1;
    return (long)fmin(turns, data > 0 ? MOST_TERM_TURNS : 1 << 14);
}

// NULL if the heavy families are all even.
static const bpar_pattern *uneven_pattern(const bpar_group *group)
{
    BPAR_EACH (family, &group->families)
        if ((*family)->heaviest->flags & BPAR_UNEVEN &&
            4 * (*family)->operations >= group->lead->operations)
            return (*family)->heaviest;
    return NULL;
}

static long turns_for(const bpar_situation *situation, const bpar_group *group, int ranks)
{
    const bpar_pattern *uneven = uneven_pattern(group);
    if (!uneven)
        return term_turns(situation->chain, group->lead->heaviest, ranks);
    double worthwhile =
        uneven->operations * situation->seconds_per_operation / ranks / LEAST_TURN_SECONDS;
    long turns = bpar_min(UNEVEN_TURNS, MOST_CELLS / 2 / ranks);
    return bpar_max(2, situation->machine->always ? turns : (long)fmin((double)turns, worthwhile));
}

// Rounds up, unless that upsets the balance. A rank can make up for that by taking fewer turns.
static long in_grains(long width, long grain, long turns)
{
    long rounded = grain > 1 ? bpar_ceil_divide(width, grain) * grain : width;
    return (turns > 1 ? 3 * rounded <= turns * width : 64 * rounded <= 65 * width) ? rounded
                                                                                   : width;
}

// Cuts the first `dims` dimensions or, if that is 1, just dimension `dealt`, which is dealt out
// `turns` times.
static bpar_template fresh(const bpar_group *group, const bpar_machine *machine, int ranks,
                           int dims, int dealt, long turns)
{
    long extent[BPAR_TEMPLATE_DIMS], block[BPAR_TEMPLATE_DIMS];
    int grid[BPAR_TEMPLATE_DIMS] = {1, 1, 1};
    grid[dealt] = ranks;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        extent[k] = group->lead->seat.axis[k] < 0 ? 1 : bpar_box_width(&group->hull, k);
    if (dims > 1)
        bpar_choose_grid(dims, extent, ranks, grid);
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        long grain = bpar_group_grain(group, k), own_turns = k == dealt ? turns : 1;
        block[k] = in_grains(bpar_ceil_divide(extent[k], grid[k] * own_turns), grain, own_turns);
        block[k] = bpar_max(block[k], machine->always ? 1 : grain);
    }
    bpar_template template = {bpar_placement_cyclic(BPAR_TEMPLATE_DIMS, block, grid), group->hull,
                              .tile = {0}};
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        template.placement.offset[k] = -group->hull.begin[k];
    template.placement.ranks = turns > 1 ? ranks : machine->ranks;
    return template;
}

static void offer_fresh(const bpar_situation *situation, const bpar_group *group, int ranks,
                        bpar_candidates *candidates)
{
    long turns = turns_for(situation, group, ranks);
    for (int dims = 1; dims <= BPAR_TEMPLATE_DIMS; dims++)
        if (group->lead->seat.axis[dims - 1] != BPAR_NO_AXIS)
            offer(candidates, fresh(group, situation->machine, ranks, dims, 0, turns), -1);
    // A short outer loop cannot even the work out.
    if (uneven_pattern(group) && group->lead->seat.axis[1] != BPAR_NO_AXIS &&
        bpar_box_width(&group->hull, 0) < bpar_min(turns * ranks, bpar_box_width(&group->hull, 1)))
        offer(candidates, fresh(group, situation->machine, ranks, 1, 1, turns), -1);
}

static void offer_followers(const bpar_situation *situation, const bpar_group *group,
                            const bpar_layout *settled, bpar_candidates *candidates)
{
    BPAR_EACH (member, &group->members) {
        int slot = situation->chain->views.items[member->view].slot;
        const bpar_layout *layout = bpar_layout_exists(&settled[slot])
                                        ? &settled[slot]
                                        : &situation->standings[slot].layout;
        if (bpar_layout_exists(layout) && candidates->count < MOST_FOLLOWED)
            offer(candidates, bpar_layout_follow(layout, situation->chain, member), slot);
    }
}

static void warn_of_size(void)
{
    static bool warned;
    if (!warned)
        fprintf(stderr, "bpar: warning: BPAR_PLACE: a placement of over %d blocks is ignored\n",
                MOST_CELLS);
    warned = true;
}

// Members come with their lead's written arrays first, so the owner computes.
static bool offer_wish(const bpar_situation *situation, const bpar_group *group,
                       bpar_candidates *candidates)
{
    BPAR_EACH (member, &group->members) {
        const bpar_placement *wish = situation->wishes[member->view];
        if (!wish)
            continue;
        bpar_layout layout = bpar_layout_wished(situation->chain, member, wish);
        if (bpar_template_size(&layout.template) > MOST_CELLS) {
            warn_of_size();
            continue;
        }
        offer(candidates, bpar_layout_follow(&layout, situation->chain, member), -1);
        return true;
    }
    return false;
}

// Followers come first. If one of them is balanced, the data stays where it is.
static void keep_balanced(const bpar_group *group, bpar_candidates *candidates)
{
    double best = 1;
    BPAR_EACH (candidate, candidates)
        best = fmin(best, bpar_busiest_share(group->lead, &candidate->template));
    long kept = 0;
    BPAR_EACH (candidate, candidates)
        if (bpar_busiest_share(group->lead, &candidate->template) <= best * TOLERATED_IMBALANCE &&
            (candidate->followed >= 0 || !kept || candidates->items[0].followed < 0))
            candidates->items[kept++] = *candidate;
    candidates->count = kept;
}

// A shrinking domain is not dealt out afresh while its old blocks still make a few turns.
static bool keeps_turning(const bpar_group *group, const bpar_candidates *followers)
{
    BPAR_EACH (follower, followers)
        if (uneven_pattern(group) && bpar_cells_under(group->lead, &follower->template) >
                                         2.0 * follower->template.placement.ranks)
            return true;
    return false;
}

void bpar_find_candidates(const bpar_situation *situation, const bpar_group *group,
                          const bpar_layout *settled, bpar_candidates *candidates)
{
    const bpar_machine *machine = situation->machine;
    candidates->count = 0;
    if (offer_wish(situation, group, candidates))
        return;
    offer_followers(situation, group, settled, candidates);
    for (int ranks = keeps_turning(group, candidates) ? 1 : machine->ranks; ranks > 1;
         ranks = machine->always ? 1 : ranks / 2)
        offer_fresh(situation, group, ranks, candidates);
    offer(candidates, bpar_template_whole(machine->ranks, 0), -1);
    if (machine->always)
        keep_balanced(group, candidates);
}
