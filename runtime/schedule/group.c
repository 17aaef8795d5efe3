#include "schedule/group.h"

#include "base/allocate.h"
#include "placement/alignment.h"
#include "schedule/footprint.h"

enum { NO_GROUP = -1, NO_DIM = -1 };

// A step that does this many times less than its group's lead goes wherever its data is.
static const double LIGHTNESS = 4;

double bpar_touch_volume(const bpar_chain *chain, const bpar_touch *touch)
{
    const bpar_view *view = bpar_touch_view(chain, touch);
    bpar_box subscripts = bpar_touch_extent(touch, view->dims);
    return bpar_view_volume(view, &subscripts);
}

bpar_member *bpar_group_member(const bpar_group *group, int view)
{
    BPAR_EACH (member, &group->members)
        if (member->view == view)
            return member;
    return NULL;
}

// ---- Families ----

static bool related(const bpar_chain *chain, const bpar_pattern *a, const bpar_pattern *b)
{
    if (a->kernel != b->kernel || a->touch_count != b->touch_count || a->cuttable != b->cuttable)
        return false;
    const bpar_touch *touches = chain->touches.items;
    for (int i = 0; i < a->touch_count; i++)
        if (touches[a->first_touch + i].view != touches[b->first_touch + i].view)
            return false;
    return true;
}

static int family_for(bpar_grouping *self, const bpar_pattern *pattern)
{
    BPAR_EACH (family, &self->families)
        if (related(self->chain, family->heaviest, pattern)) {
            if (pattern->operations > family->heaviest->operations)
                family->heaviest = pattern;
            return (int)(family - self->families.items);
        }
    BPAR_PUSH(&self->families, (bpar_family){.heaviest = pattern, .group = NO_GROUP});
    return (int)self->families.count - 1;
}

static void find_families(bpar_grouping *self)
{
    const bpar_chain *chain = self->chain;
    for (long i = 0; i < chain->patterns.count; i++)
        self->family_of[i] = family_for(self, &chain->patterns.items[i]);
    BPAR_EACH (step, &chain->steps) {
        bpar_family *family = &self->families.items[self->family_of[*step]];
        family->launches++;
        family->operations += chain->patterns.items[*step].operations;
    }
}

// ---- Membership ----

static bool is_light(const bpar_group *group, const bpar_family *family)
{
    return family->heaviest->operations * LIGHTNESS <= group->lead->heaviest->operations;
}

long bpar_group_grain(const bpar_group *group, int k)
{
    long grain = 1;
    BPAR_EACH (family, &group->families)
        if ((*family)->seat.axis[k] != BPAR_NO_AXIS && !is_light(group, *family))
            grain = bpar_max(grain, (*family)->heaviest->grain[(*family)->seat.axis[k]]);
    return grain;
}

static bool has_direction(const bpar_member *member)
{
    return member->dim[0] != NO_DIM || member->dim[1] != NO_DIM || member->dim[2] != NO_DIM;
}

static bool is_taken(const bpar_member *member, int dim)
{
    return member->dim[0] == dim || member->dim[1] == dim || member->dim[2] == dim;
}

// Gives a direction to each dimension that lacks one, if the touch runs along it.
static void orient(bpar_member *member, const bpar_touch *touch, int dims,
                   const bpar_family *family)
{
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        for (int dim = 0; dim < dims && member->dim[k] == NO_DIM; dim++)
            if (!is_taken(member, dim) &&
                bpar_span_follows(&touch->spans[dim], family->seat.axis[k])) {
                member->dim[k] = dim;
                member->guides[k] = (bpar_guide){&touch->spans[dim], family};
            }
}

static void add_touch(const bpar_chain *chain, bpar_group *group, const bpar_family *family,
                      const bpar_touch *touch)
{
    if (!bpar_group_member(group, touch->view))
        BPAR_PUSH(
            &group->members,
            (bpar_member){touch->view, {NO_DIM, NO_DIM, NO_DIM}, .touch = touch, .family = family});
    bpar_member *member = bpar_group_member(group, touch->view);
    bool directed = has_direction(member);
    if (!directed || bpar_touch_writes(touch))
        orient(member, touch, bpar_touch_view(chain, touch)->dims, family);
    if (!directed && has_direction(member))
        member->touch = touch, member->family = family;
}

// Writes come first, since they decide who owns an array.
static void admit(bpar_grouping *self, bpar_family *family)
{
    bpar_group *group = BPAR_LAST(&self->groups);
    family->group = family->seat.template = (int)self->groups.count - 1;
    BPAR_PUSH(&group->families, family);
    BPAR_EACH_TOUCH (touch, self->chain, family->heaviest)
        if (bpar_touch_writes(touch))
            add_touch(self->chain, group, family, touch);
    BPAR_EACH_TOUCH (touch, self->chain, family->heaviest)
        add_touch(self->chain, group, family, touch);
}

// The touch that says where a pattern belongs: its largest on a view that has a direction.
static const bpar_touch *anchor_of(const bpar_chain *chain, const bpar_group *group,
                                   const bpar_pattern *pattern)
{
    const bpar_touch *anchor = NULL;
    double best = 0;
    BPAR_EACH_TOUCH (touch, chain, pattern) {
        const bpar_member *member = bpar_group_member(group, touch->view);
        double weight = bpar_touch_volume(chain, touch) * (bpar_touch_writes(touch) ? 4 : 1);
        if (member && has_direction(member) && weight > best)
            anchor = touch, best = weight;
    }
    return anchor;
}

static int axis_along(const bpar_touch *touch, int dim, unsigned usable)
{
    int axis = dim == NO_DIM ? BPAR_NO_AXIS : touch->spans[dim].axis;
    return axis != BPAR_NO_AXIS && usable >> axis & 1 && bpar_span_follows(&touch->spans[dim], axis)
               ? axis
               : BPAR_NO_AXIS;
}

// The factors of a product are read in whole rows or columns, which leaves one of their dimensions
// free. A step that writes them is cut along that too, or one line of ranks would own everything.
static int dim_for(const bpar_chain *chain, const bpar_group *group, const bpar_touch *anchor,
                   int k)
{
    const bpar_member *member = bpar_group_member(group, anchor->view);
    bool is_free = member->dim[k] == NO_DIM && bpar_touch_writes(anchor) && !is_taken(member, k) &&
                   k < bpar_touch_view(chain, anchor)->dims &&
                   group->lead->seat.axis[k] != BPAR_NO_AXIS;
    return is_free ? k : member->dim[k];
}

// Sets the family's axes. One that is not light must run along all of the lead's, in that order.
static bool can_join(const bpar_chain *chain, const bpar_group *group, bpar_family *family)
{
    const bpar_touch *anchor = anchor_of(chain, group, family->heaviest);
    if (!anchor)
        return false;
    unsigned usable = family->heaviest->cuttable;
    bool parallel = true;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        int axis = family->seat.axis[k] =
            axis_along(anchor, dim_for(chain, group, anchor, k), usable);
        usable &= axis == BPAR_NO_AXIS ? ~0U : ~(1U << axis);
        parallel &= axis == group->lead->seat.axis[k];
    }
    return parallel || is_light(group, family);
}

static void gather_group(bpar_grouping *self, bpar_family *lead)
{
    BPAR_PUSH(&self->groups, (bpar_group){.lead = lead});
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        lead->seat.axis[k] = lead->heaviest->cuttable >> k & 1 ? k : BPAR_NO_AXIS;
    admit(self, lead);
    for (bool grew = true; grew;) {
        grew = false;
        BPAR_EACH (family, &self->families)
            if (family->group == NO_GROUP &&
                can_join(self->chain, BPAR_LAST(&self->groups), family)) {
                admit(self, family);
                grew = true;
            }
    }
}

static bpar_family *heaviest_loose_family(const bpar_grouping *self)
{
    bpar_family *heaviest = NULL;
    BPAR_EACH (family, &self->families)
        if (family->group == NO_GROUP && (!heaviest || family->operations > heaviest->operations))
            heaviest = family;
    return heaviest;
}

// ---- Alignment ----

typedef BPAR_VECTOR(bpar_reference) reference_vector;

static void list_references(const bpar_chain *chain, const bpar_group *group, int statement, int k,
                            reference_vector *references)
{
    const bpar_family *family = group->families.items[statement];
    BPAR_EACH_TOUCH (touch, chain, family->heaviest) {
        const bpar_member *member = bpar_group_member(group, touch->view);
        int array = (int)(member - group->members.items), dim = member->dim[k];
        if (dim == NO_DIM || !bpar_span_follows(&touch->spans[dim], family->seat.axis[k]))
            continue;
        BPAR_PUSH(references, (bpar_reference){statement, array, touch->spans[dim].low});
        BPAR_PUSH(references, (bpar_reference){statement, array, touch->spans[dim].high});
    }
}

static void align_along(const bpar_chain *chain, bpar_group *group, int k)
{
    int statements = (int)group->families.count;
    reference_vector references = {0};
    long *shifts = BPAR_NEW(long, statements);
    for (int statement = 0; statement < statements; statement++)
        list_references(chain, group, statement, k, &references);
    if (statements > 1 && references.count)
        bpar_align(references.items, (int)references.count, statements, (int)group->members.count,
                   shifts);
    for (int statement = 0; statement < statements; statement++)
        group->families.items[statement]->seat.shift[k] = shifts[statement];
    BPAR_EACH (member, &group->members)
        if (member->dim[k] != NO_DIM) {
            const bpar_guide *guide = &member->guides[k];
            member->offset[k] =
                (guide->span->low + guide->span->high) / 2 - guide->family->seat.shift[k];
        }
    free(shifts);
    BPAR_RELEASE(&references);
}

// Along dimensions where it has no axis, a pattern stands where the middle of its anchor does.
static bpar_seat seat_for(const bpar_chain *chain, const bpar_group *group,
                          const bpar_family *family, const bpar_pattern *pattern)
{
    bpar_seat seat = family->seat;
    const bpar_touch *anchor = anchor_of(chain, group, pattern);
    const bpar_member *member = anchor ? bpar_group_member(group, anchor->view) : NULL;
    for (int k = 0; member && k < BPAR_TEMPLATE_DIMS; k++)
        if (seat.axis[k] == BPAR_NO_AXIS && member->dim[k] != NO_DIM) {
            const bpar_span *span = &anchor->spans[member->dim[k]];
            seat.shift[k] = (span->min + span->max) / 2 - member->offset[k];
        }
    return seat;
}

static void seat_pattern(bpar_grouping *self, long index)
{
    const bpar_chain *chain = self->chain;
    const bpar_pattern *pattern = &chain->patterns.items[index];
    bpar_family *family = &self->families.items[self->family_of[index]];
    bpar_group *group = &self->groups.items[family->group];
    self->seats[index] = seat_for(chain, group, family, pattern);
    if (pattern == family->heaviest)
        family->seat = self->seats[index];
    bpar_box positions = bpar_seat_positions(&self->seats[index], &pattern->domain);
    bpar_box_enclose(&family->positions, &positions);
    if (family == group->lead || !is_light(group, family))
        bpar_box_enclose(&group->hull, &positions);
    BPAR_EACH_TOUCH (touch, chain, pattern) {
        bpar_member *member = bpar_group_member(group, touch->view);
        bpar_box subscripts = bpar_touch_extent(touch, bpar_touch_view(chain, touch)->dims);
        bpar_box_enclose(&member->subscripts, &subscripts);
        member->written |= bpar_touch_writes(touch);
    }
}

static bpar_box positions_at(const bpar_grouping *self, long step)
{
    return bpar_seat_positions(&self->seats[self->chain->steps.items[step]],
                               &bpar_step_pattern(self->chain, step)->domain);
}

static void add_company(const bpar_grouping *self, bpar_family *family, long step, int direction)
{
    bpar_box *company = &family->company;
    for (step += direction; step >= 0 && step < self->chain->steps.count; step += direction) {
        bpar_box next = positions_at(self, step);
        long *edge = direction > 0 ? company->end : company->begin;
        if (self->seats[self->chain->steps.items[step]].template != family->group ||
            *edge != (direction > 0 ? next.begin : next.end)[0])
            return;
        *edge = (direction > 0 ? next.end : next.begin)[0];
    }
}

static void find_company(const bpar_grouping *self, bpar_family *family)
{
    long step = 0;
    while (bpar_step_pattern(self->chain, step) != family->heaviest)
        step++;
    family->company = positions_at(self, step);
    if (family->heaviest->result_bytes || family->heaviest->order != BPAR_PARALLEL)
        return;
    add_company(self, family, step, -1);
    add_company(self, family, step, 1);
    bpar_group *group = &self->groups.items[family->group];
    if (family == group->lead)
        bpar_box_enclose(&group->hull, &family->company);
}

bpar_grouping bpar_group_chain(const bpar_chain *chain)
{
    bpar_grouping self = {chain, .family_of = BPAR_NEW(int, chain->patterns.count),
                          .seats = BPAR_NEW(bpar_seat, chain->patterns.count)};
    find_families(&self);
    for (bpar_family *lead; (lead = heaviest_loose_family(&self));)
        gather_group(&self, lead);
    BPAR_EACH (group, &self.groups)
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
            align_along(chain, group, k);
    for (long pattern = 0; pattern < chain->patterns.count; pattern++)
        seat_pattern(&self, pattern);
    BPAR_EACH (family, &self.families)
        find_company(&self, family);
    return self;
}

void bpar_grouping_release(bpar_grouping *grouping)
{
    BPAR_EACH (group, &grouping->groups) {
        BPAR_RELEASE(&group->families);
        BPAR_RELEASE(&group->members);
    }
    BPAR_RELEASE(&grouping->groups);
    BPAR_RELEASE(&grouping->families);
    free(grouping->family_of);
    free(grouping->seats);
}
