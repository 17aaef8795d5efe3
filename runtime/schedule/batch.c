// Along each dimension of a template, a touch reaches from position + low to position + high of
// its view. Dependences between steps are then bounded by differences of reaches. A forward pass
// finds how far each step's tiles must trail; a backward pass finds how far beyond its cell a rank
// must compute, so that it needs nothing from its neighbours until the batch ends.
#include "schedule/batch.h"

#include "base/allocate.h"
#include "schedule/band.h"
#include "schedule/footprint.h"
#include "schedule/tiles.h"

#include <limits.h>

// The overlap is at most this part of a cell's width. On average a step computes half of it.
enum { OVERLAP_DIVISOR = 16, FORCED_OVERLAP_DIVISOR = 2, MOST_OVERLAP = 512 };

static const long NONE = -BPAR_UNBOUNDED;

// What the steps so far, or the steps to come, ask of the next one that touches a view.
typedef struct {
    long read, written;
} demand;

typedef struct {
    const bpar_chain *chain;
    const bpar_grouping *grouping;
    const bpar_group *group;
    bpar_schedule *schedule;
    bpar_template *template;
    bpar_tiling tiling;
    long most_overlap[BPAR_TEMPLATE_DIMS]; // negative where the template is not cut
    demand *demands;                       // by member
} batcher;

static bpar_bounds reach_of(const batcher *self, long step, const bpar_touch *touch, int k)
{
    const bpar_seat *seat = &self->grouping->seats[self->chain->steps.items[step]];
    const bpar_box *domain = &bpar_step_pattern(self->chain, step)->domain;
    int axis = seat->axis[k], dim = bpar_group_member(self->group, touch->view)->dim[k];
    const bpar_span *span = dim < 0 ? &(const bpar_span){.axis = BPAR_NO_AXIS} : &touch->spans[dim];
    bpar_bounds reach = {span->min - (axis < 0 ? 0 : domain->end[axis] - 1),
                         span->max - (axis < 0 ? 0 : domain->begin[axis])};
    if (bpar_span_follows(span, axis))
        reach = (bpar_bounds){bpar_max(reach.low, span->low), bpar_min(reach.high, span->high)};
    return (bpar_bounds){reach.low - seat->shift[k], reach.high - seat->shift[k]};
}

static demand *demand_on(const batcher *self, const bpar_touch *touch)
{
    return &self->demands[bpar_group_member(self->group, touch->view) - self->group->members.items];
}

static void forget_demands(const batcher *self)
{
    for (long i = 0; i < self->group->members.count; i++)
        self->demands[i] = (demand){NONE, NONE};
}

static long lag_of(const batcher *self, long step, int k)
{
    long lag = 0, unit = self->tiling.lag_unit[k];
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, step);
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        const demand *earlier = demand_on(self, touch);
        long conflict = bpar_max(earlier->written, bpar_touch_writes(touch) ? earlier->read : NONE);
        lag = bpar_max(lag, conflict + reach_of(self, step, touch, k).high);
    }
    lag = bpar_ceil_divide(lag, unit) * unit;
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        demand *later = demand_on(self, touch);
        long *own = bpar_touch_writes(touch) ? &later->written : &later->read;
        *own = bpar_max(*own, lag - reach_of(self, step, touch, k).low);
    }
    return lag;
}

// Sets lags from `first` on, and returns the first step that would trail too far.
static long skew(const batcher *self, long first, long end, int k)
{
    forget_demands(self);
    for (long step = first; step < end; step++) {
        long lag = lag_of(self, step, k);
        if (lag > bpar_min(self->tiling.most_lag[k], INT_MAX))
            return step;
        self->schedule->beats.items[step].lag[k] = (int)lag;
    }
    return end;
}

// How far a step must compute past one side of a cell. `side` is 1 for after, and -1 for before.
static long overlap_of(const batcher *self, long step, int k, int side)
{
    long overlap = 0;
    const bpar_pattern *pattern = bpar_step_pattern(self->chain, step);
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        bpar_bounds reach = reach_of(self, step, touch, k);
        if (bpar_touch_writes(touch))
            overlap = bpar_max(overlap,
                               demand_on(self, touch)->read - (side > 0 ? reach.low : -reach.high));
    }
    BPAR_EACH_TOUCH (touch, self->chain, pattern) {
        bpar_bounds reach = reach_of(self, step, touch, k);
        demand *earlier = demand_on(self, touch);
        if (bpar_touch_reads(touch))
            earlier->read = bpar_max(earlier->read, overlap + (side > 0 ? reach.high : -reach.low));
    }
    return overlap;
}

// Sets overlaps from `end` backwards. Returns how many of the last steps stay within the limit.
static long overlap(const batcher *self, long first, long end, int k, int side)
{
    forget_demands(self);
    for (long step = end - 1; step >= first; step--) {
        long width = overlap_of(self, step, k, side);
        if (width > self->most_overlap[k])
            return end - 1 - step;
        bpar_beat *beat = &self->schedule->beats.items[step];
        (side > 0 ? beat->after : beat->before)[k] = (int)width;
    }
    return end - first;
}

// A time loop looks the same from either end, so the length that fits at the end is tried next.
static long fitting_length(const batcher *self, long first, long length)
{
    for (long tried = 0; length != tried;) {
        tried = length;
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
            for (int side = -1; side <= 1 && self->most_overlap[k] >= 0; side += 2)
                length = overlap(self, first, first + length, k, side);
    }
    return length;
}

// Batches steps from `first` on, and returns where the batch ends.
static long form_batch(const batcher *self, long first, long end)
{
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        if (self->tiling.width[k])
            end = skew(self, first, end, k);
    end = first + fitting_length(self, first, end - first);
    for (long step = first; step < end; step++)
        self->schedule->beats.items[step].joins = step > first;
    return end;
}

static bool can_batch(const bpar_chain *chain, const bpar_pattern *pattern)
{
    BPAR_EACH_TOUCH (touch, chain, pattern)
        if (touch->mode == BPAR_PRIVATE || touch->mode == BPAR_ACCUMULATE)
            return false;
    return !pattern->result_bytes && !(pattern->flags & BPAR_TILED) &&
           (pattern->order == BPAR_PARALLEL || pattern->order == BPAR_SINGLE);
}

static long end_of_run(const batcher *self, long first)
{
    const bpar_chain *chain = self->chain;
    long end = first;
    while (end < chain->steps.count && can_batch(chain, bpar_step_pattern(chain, end)) &&
           self->grouping->seats[chain->steps.items[end]].template ==
               self->group->lead->seat.template)
        end++;
    return end;
}

static bool members_meet(const bpar_chain *chain, const bpar_member *a, const bpar_member *b)
{
    const bpar_view *first = &chain->views.items[a->view], *second = &chain->views.items[b->view];
    if (first->slot != second->slot)
        return false;
    bpar_strided ours = bpar_view_bytes(first, &a->subscripts);
    bpar_strided theirs = bpar_view_bytes(second, &b->subscripts);
    return ours.start < bpar_strided_end(&theirs) && theirs.start < bpar_strided_end(&ours);
}

// Reaches compare subscripts, so each written byte must have just one.
static bool subscripts_tell(const batcher *self, const bpar_shape *const *shapes)
{
    BPAR_EACH (member, &self->group->members) {
        const bpar_view *view = &self->chain->views.items[member->view];
        if (!member->written)
            continue;
        if (!bpar_view_regular(view, shapes[view->slot], &member->subscripts))
            return false;
        BPAR_EACH (other, &self->group->members)
            if (other != member && members_meet(self->chain, member, other))
                return false;
    }
    return true;
}

static bool one_cell_each(const bpar_template *template)
{
    bool single = bpar_template_size(template) <= template->placement.ranks;
    bpar_cells cells = {0};
    for (int rank = 0; single && rank < template->placement.ranks; rank++) {
        bpar_template_cells(template, rank, &cells);
        single = cells.count <= 1;
    }
    BPAR_RELEASE(&cells);
    return single;
}

// Work is repeated only to save the exchanges of a time loop.
static void limit_overlap(batcher *self, const bpar_machine *machine)
{
    long launches = 0;
    BPAR_EACH (family, &self->group->families)
        launches = bpar_max(launches, (*family)->launches);
    long divisor = machine->always ? FORCED_OVERLAP_DIVISOR : OVERLAP_DIVISOR;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        long most = bpar_min(self->template->placement.block[k] / divisor, MOST_OVERLAP);
        self->most_overlap[k] = !bpar_template_cuts(self->template, k) ? -1
                                : launches > 1                         ? most
                                                                       : 0;
    }
}

static void batch_group(batcher *self, const bpar_machine *machine)
{
    self->tiling = bpar_tiling_for(self->chain, self->group, self->template, machine);
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        self->template->tile[k] = self->tiling.width[k];
    limit_overlap(self, machine);
    self->demands = BPAR_NEW(demand, self->group->members.count);
    bool overlaps = one_cell_each(self->template);
    for (long step = 0; step < self->chain->steps.count; step++)
        for (long end = end_of_run(self, step); step < end;) {
            long next = bpar_form_band(self->grouping, self->template, machine, step, end,
                                       self->schedule->beats.items);
            step = next > step ? next : overlaps ? form_batch(self, step, end) : step + 1;
        }
    free(self->demands);
}

void bpar_batch_steps(const bpar_grouping *grouping, const bpar_shape *const *shapes,
                      const bpar_machine *machine, bpar_schedule *schedule)
{
    const bpar_chain *chain = grouping->chain;
    for (long step = 0; step < chain->steps.count; step++)
        BPAR_PUSH(&schedule->beats, (bpar_beat){0});
    BPAR_EACH (group, &grouping->groups) {
        batcher self = {chain, grouping, group, schedule,
                        .template = &schedule->templates.items[group->lead->seat.template]};
        bool several = group->families.count > 1 || group->lead->launches > 1;
        if (several && subscripts_tell(&self, shapes))
            batch_group(&self, machine);
    }
}
