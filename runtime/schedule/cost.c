#include "schedule/cost.h"

#include "schedule/footprint.h"
#include "schedule/tiles.h"

#include <math.h>

// Memory that a rank has not touched before costs page faults, besides what fills it.
static const double FAULT_SECONDS_PER_BYTE = 1e-10;
// An array that is filled at home is as likely to be sent out next as one filled abroad is to be
// fetched, so a first fill is charged little of that.
static const double FIRST_FILL_WEIGHT = 0.25;
static const double PACKING_SECONDS_PER_BYTE = 2e-10;
static const double SECONDS_PER_TERM = 7e-10;
// Each further dimension that is cut makes faces strided.
static const double EXTRA_CUT_PENALTY = 1.02;
// Starting and finishing a row takes as long as this many of its iterations, or of operations.
static const double ROW_OVERHEAD = 32, MOST_ROW_OPERATIONS = 3e5;
// The most that thin blocks are taken to lose, and the width at which they lose half of it.
static const double THINNESS = 0.3, THIN_WIDTH = 12;
// What blocks are taken to lose when work varies along them, if each rank has only one.
static const double UNEVENNESS = 0.6;
// The steps of a time loop share exchanges.
static const double STEPS_PER_EXCHANGE = 4;

// ---- Work ----

static long ranks_along(const bpar_placement *placement, int k)
{
    // On a grid, the next larger step belongs to another dimension, and bounds this one.
    long step = labs(placement->step[k]) % placement->ranks, period = placement->ranks;
    for (int other = 0; other < BPAR_TEMPLATE_DIMS; other++)
        if (labs(placement->step[other]) > step)
            period = bpar_min(period, labs(placement->step[other]));
    return period / bpar_gcd(step, period);
}

static long block_number(const bpar_template *template, int k, long position)
{
    long inside = bpar_max(template->hull.begin[k], bpar_min(position, template->hull.end[k] - 1));
    return bpar_floor_divide(inside + template->placement.offset[k], template->placement.block[k]);
}

typedef struct {
    long cells;   // that the positions fall in
    long busiest; // the most positions that one rank has
} spread;

static spread spread_along(const bpar_template *template, int k, const bpar_box *positions)
{
    long begin = positions->begin[k], end = positions->end[k];
    if (!bpar_template_cuts(template, k))
        return (spread){1, end - begin};
    long first = block_number(template, k, begin), last = block_number(template, k, end - 1);
    if (first == last)
        return (spread){1, end - begin};
    long width = template->placement.block[k], offset = template->placement.offset[k];
    long head = (first + 1) * width - offset - begin, tail = end - (last * width - offset);
    long cells = last - first + 1, ranks = ranks_along(&template->placement, k);
    long turns = bpar_ceil_divide(cells, ranks);
    long widest = bpar_max(bpar_max(head, tail), cells > 2 ? width : 0);
    return (spread){cells, bpar_min(end - begin, (turns - 1) * width + widest)};
}

static bpar_box positions_of(const bpar_family *family)
{
    return bpar_seat_positions(&family->seat, &family->heaviest->domain);
}

double bpar_cells_under(const bpar_family *family, const bpar_template *template)
{
    bpar_box positions = positions_of(family);
    double cells = 1;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        cells *= (double)spread_along(template, k, &positions).cells;
    return cells;
}

double bpar_busiest_share(const bpar_family *family, const bpar_template *template)
{
    bpar_box positions = family->company;
    double share = 1;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        share *= (double)spread_along(template, k, &positions).busiest /
                 (double)bpar_box_width(&positions, k);
    return fmax(share, 1.0 / template->placement.ranks);
}

// A family on a template.
typedef struct {
    const bpar_situation *situation;
    const bpar_group *group;
    const bpar_family *family;
    const bpar_template *template;
    double share, cells;
    int cuts;
    bpar_box block; // a typical cell's iterations
} trial;

static trial trial_of(const bpar_situation *situation, const bpar_group *group,
                      const bpar_family *family, const bpar_template *template)
{
    trial self = {situation, group, family, template, bpar_busiest_share(family, template),
                  .cells = 1};
    bpar_box positions = positions_of(family), cell = positions;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        long cells = spread_along(template, k, &positions).cells;
        self.cells *= (double)cells;
        self.cuts += cells > 1;
        if (cells > 1)
            cell.end[k] = cell.begin[k] + template->placement.block[k];
    }
    bpar_seat_iterations(&family->seat, &family->heaviest->domain, &cell, &self.block);
    return self;
}

static double rounds(double ranks)
{
    return ceil(log2(fmax(ranks, 1)));
}

static double unevenness(const trial *self)
{
    bool uneven = self->family->heaviest->flags & BPAR_UNEVEN;
    return 1 + (uneven ? UNEVENNESS / fmax(1, self->cells * self->share) : 0);
}

static bool reads_only_behind(const trial *self)
{
    const bpar_chain *chain = self->situation->chain;
    long written = BPAR_UNBOUNDED, read = -BPAR_UNBOUNDED;
    BPAR_EACH_TOUCH (touch, chain, self->family->heaviest) {
        const bpar_member *member = bpar_group_member(self->group, touch->view);
        if (!member->written)
            continue;
        const bpar_span *span = &touch->spans[bpar_max(member->dim[0], 0)];
        if (!bpar_span_follows(span, 0))
            return false;
        long ahead = bpar_pattern_falls(self->family->heaviest, 0) ? -span->low : span->high;
        written = bpar_touch_writes(touch) ? bpar_min(written, ahead) : written;
        read = bpar_max(read, ahead);
    }
    return read <= written;
}

// How many launches a rank can start without hearing from the next rank, as in the rows of a
// dynamic program.
static double overlapping_launches(const trial *self)
{
    double launches = 0, others = 0;
    BPAR_EACH (family, &self->group->families)
        if ((*family)->heaviest->kernel == self->family->heaviest->kernel)
            launches += (double)(*family)->launches;
        else
            others += (*family)->operations;
    return others < self->family->operations / 4 && !self->family->heaviest->result_bytes &&
                   self->cells <= self->template->placement.ranks && reads_only_behind(self)
               ? launches
               : 1;
}

static double pipeline_seconds(const trial *self, double alone)
{
    const bpar_machine *machine = self->situation->machine;
    double ranks = fmin(self->cells, self->template->placement.ranks);
    if (self->family->heaviest->axes == 1) {
        double stages = 1 + (self->cells - 1) / overlapping_launches(self);
        return stages * (alone / self->cells + 2 * machine->latency);
    }
    double tiles = (double)bpar_pipeline_tiles(self->family->heaviest, (int)ranks, machine);
    double own = tiles * ceil(self->cells / ranks), stages = fmax(own + ranks - 1, self->cells);
    return alone * self->share * unevenness(self) * stages / own + stages * 2 * machine->latency;
}

// A tiled kernel packs what it reads, which weighs more the thinner its block is.
static double packing_seconds(const trial *self)
{
    const bpar_chain *chain = self->situation->chain;
    double bytes = 0;
    BPAR_EACH_TOUCH (touch, chain, self->family->heaviest) {
        bpar_box subscripts = bpar_touch_range(chain, touch, &self->block);
        bytes += bpar_view_volume(bpar_touch_view(chain, touch), &subscripts) -
                 bpar_touch_volume(chain, touch) / self->cells;
    }
    return fmax(0, bytes) * self->cells * self->share * PACKING_SECONDS_PER_BYTE;
}

static double short_row_penalty(const trial *self)
{
    const bpar_pattern *pattern = self->family->heaviest;
    int last = pattern->axes - 1;
    if (last < 1 || pattern->flags & BPAR_TILED || bpar_box_empty(&self->block))
        return 1;
    double each = pattern->operations / (double)bpar_box_elements(BPAR_DIMS, &pattern->domain);
    double overhead = fmin(ROW_OVERHEAD, MOST_ROW_OPERATIONS / each);
    return (1 + overhead / (double)bpar_box_width(&self->block, last)) /
           (1 + overhead / (double)bpar_box_width(&pattern->domain, last));
}

// A stencil shares an exchange among few steps if a cube's blocks are thin. The fill that comes
// before it decides the layout, so it is charged too.
static double thin_block_penalty(const trial *self)
{
    const bpar_pattern *pattern = self->family->heaviest;
    if (pattern->axes < 3 || pattern->flags & (BPAR_TILED | BPAR_UNEVEN))
        return 1;
    double surface = 0;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        if (bpar_template_cuts(self->template, k))
            surface += THIN_WIDTH / (double)self->template->placement.block[k];
    return 1 + THINNESS * surface / (1 + surface);
}

static double launch_seconds(const trial *self)
{
    const bpar_pattern *pattern = self->family->heaviest;
    double latency = self->situation->machine->latency;
    double alone = self->family->operations / (double)self->family->launches *
                   self->situation->seconds_per_operation;
    if (self->cells == 1)
        return alone * self->share;
    if (pattern->order == BPAR_RELAY && pattern->result_bytes)
        return alone + self->cells * latency;
    if (pattern->order == BPAR_PIPELINE)
        return pipeline_seconds(self, alone);
    double shared =
        alone * self->share * pow(EXTRA_CUT_PENALTY, self->cuts - 1) * short_row_penalty(self);
    shared *= unevenness(self) * thin_block_penalty(self);
    if (pattern->flags & BPAR_TILED)
        shared += fmin(packing_seconds(self), shared / 2);
    if (!pattern->term_bytes)
        return shared + (pattern->result_bytes ? (1 + rounds(self->cells)) * latency : 0);
    double terms = (double)(pattern->term_bytes * bpar_box_width(&pattern->domain, 0)) / 8;
    double fold = fmin(alone, terms * SECONDS_PER_TERM);
    return shared + fold * (1 - self->share) + self->cells * latency;
}

// ---- Transfers that recur ----

// The part of some subscripts that lies with the typical block.
static double local_part(const trial *self, const bpar_member *member, const bpar_box *subscripts)
{
    bpar_box cell = bpar_seat_positions(&self->family->seat, &self->block);
    double part = 1;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        int dim = member->dim[k];
        if (!bpar_template_cuts(self->template, k))
            continue;
        if (dim < 0)
            return 0;
        long begin = bpar_max(subscripts->begin[dim], cell.begin[k] + member->offset[k]);
        long end = bpar_min(subscripts->end[dim], cell.end[k] + member->offset[k]);
        part *= (double)bpar_max(0, end - begin) / (double)bpar_box_width(subscripts, dim);
    }
    return part;
}

static double foreign_bytes(const trial *self, const bpar_touch *touch)
{
    const bpar_chain *chain = self->situation->chain;
    const bpar_view *view = bpar_touch_view(chain, touch);
    const bpar_member *member = bpar_group_member(self->group, touch->view);
    bpar_box subscripts = bpar_touch_range(chain, touch, &self->block);
    if (!bpar_touch_reads(touch) || bpar_box_empty(&subscripts) ||
        !(member->written || self->situation->standings[view->slot].changing))
        return 0;
    if (touch->mode == BPAR_ACCUMULATE)
        return bpar_touch_volume(chain, touch) * 4 * rounds(self->cells);
    double bytes =
        bpar_view_volume(view, &subscripts) * (1 - local_part(self, member, &subscripts));
    return fmin(bytes * fmax(1, self->cells * self->share),
                bpar_touch_volume(chain, touch) * (self->cells > 1 ? 1 - self->share : 1));
}

static double exchange_seconds(const trial *self)
{
    const bpar_machine *machine = self->situation->machine;
    double bytes = 0;
    if (bpar_template_size(self->template) > 1)
        BPAR_EACH_TOUCH (touch, self->situation->chain, self->family->heaviest)
            bytes += foreign_bytes(self, touch);
    double messages =
        2.0 * fmax(1, self->cuts) / fmin((double)self->family->launches, STEPS_PER_EXCHANGE);
    return bytes > 0 ? messages * machine->latency + bytes * machine->seconds_per_byte : 0;
}

// ---- Moving the data ----

// Whether the chain's first use of a view fills it.
static bool overwritten(const bpar_chain *chain, const bpar_member *member)
{
    double needed = bpar_touch_volume(chain, member->touch);
    BPAR_EACH (pattern, &chain->patterns) {
        double filled = 0;
        BPAR_EACH_TOUCH (touch, chain, pattern) {
            if (touch->view == member->view && bpar_touch_reads(touch))
                return false;
            filled += touch->view == member->view ? bpar_touch_volume(chain, touch) : 0;
        }
        if (filled > needed / 2)
            return true;
    }
    return false;
}

typedef struct {
    double bytes, from_host, from_workers;
} demand;

static void add_shortfall(const bpar_situation *situation, const bpar_view *view, int rank,
                          const bpar_box *subscripts, demand *total)
{
    const bpar_coherence *state = situation->states[view->slot];
    double bytes = bpar_view_volume(view, subscripts);
    total->bytes += bytes;
    if (!state) {
        total->from_host += rank ? bytes * (1 - situation->standings[view->slot].blank) : 0;
        return;
    }
    bpar_box_vector boxes = {0};
    bpar_view_boxes(view, &state->shape, subscripts, &boxes);
    BPAR_EACH (box, &boxes) {
        bpar_shortfall lacking = bpar_coherence_shortfall(state, rank, box);
        total->from_host += (double)lacking.from_host;
        total->from_workers += (double)lacking.from_workers;
    }
    BPAR_RELEASE(&boxes);
}

// What a rank lacks of a member's main touch, judged by its last cell that has iterations.
static demand demand_of(const bpar_situation *situation, const bpar_member *member,
                        const bpar_template *template, int rank)
{
    const bpar_chain *chain = situation->chain;
    const bpar_view *view = &chain->views.items[member->view];
    bpar_cells cells = {0};
    bpar_template_cells(template, rank, &cells);
    demand total = {0};
    bpar_box block, hull = {0};
    double bytes = 0;
    for (long i = cells.count - 1; i >= 0; i--) {
        if (!bpar_seat_iterations(&member->family->seat, &member->family->heaviest->domain,
                                  &cells.items[i].box, &block))
            continue;
        bpar_box subscripts = bpar_touch_range(chain, member->touch, &block);
        if (bpar_box_empty(&subscripts))
            continue;
        if (total.bytes == 0 || i == cells.count / 2)
            add_shortfall(situation, view, rank, &subscripts, &total);
        bytes += bpar_view_volume(view, &subscripts);
        bpar_box_enclose(&hull, &subscripts);
    }
    BPAR_RELEASE(&cells);
    bytes = fmin(bytes, bpar_view_volume(view, &hull));
    double scale = total.bytes > 0 ? bytes / total.bytes : 0;
    return (demand){bytes, total.from_host * scale, total.from_workers * scale};
}

// The host's messages go one after another. What workers write must come home in the end.
static double move_seconds(const bpar_situation *situation, const bpar_member *member,
                           const bpar_template *template)
{
    const bpar_chain *chain = situation->chain;
    bpar_box positions = positions_of(member->family);
    long past_middle[BPAR_TEMPLATE_DIMS];
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
        past_middle[k] = positions.begin[k] + bpar_box_width(&positions, k) * 5 / 8;
    int worker = bpar_template_owner(template, past_middle);
    double workers = fmax(1, 1 / bpar_busiest_share(member->family, template) - 1);
    if (!worker && bpar_template_size(template) > 1)
        worker = template->placement.ranks - 1;
    demand host = demand_of(situation, member, template, 0);
    demand other = worker ? demand_of(situation, member, template, worker) : (demand){0};
    int slot = chain->views.items[member->view].slot;
    double fresh = situation->states[slot] ? other.from_host : other.bytes;
    double untouched = situation->standings[slot].untouched;
    double faulted = fmax(fresh, host.bytes * untouched);
    double senders =
        other.bytes >= bpar_touch_volume(chain, member->touch) ? 1 + rounds(workers) : workers;
    double bytes =
        member->written ? fresh * workers * (1 - untouched * (1 - FIRST_FILL_WEIGHT)) : 0;
    if (!overwritten(chain, member))
        bytes +=
            other.from_host * fmin(senders, workers) + fmax(host.from_workers, other.from_workers);
    double per_byte = situation->machine->seconds_per_byte + situation->standings[slot].handling;
    return bytes * per_byte + faulted * FAULT_SECONDS_PER_BYTE;
}

static bool same_cuts(const bpar_template *a, const bpar_template *b, const bpar_box *positions)
{
    bool same = true;
    for (int sample = 1; sample < 16; sample += 2) {
        long position[BPAR_TEMPLATE_DIMS];
        for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++)
            position[k] = positions->begin[k] +
                          bpar_box_width(positions, k) * (sample * (2 * k + 1) % 17) / 17;
        same &= bpar_template_owner(a, position) == bpar_template_owner(b, position);
    }
    return same;
}

// The seconds to take a member from a heavier group's layout and to give it back.
static double shuttle_seconds(const bpar_situation *situation, const bpar_member *member,
                              const bpar_template *template, const bpar_layout *layout)
{
    bpar_template following = bpar_layout_follow(layout, situation->chain, member);
    bpar_box positions = positions_of(member->family);
    double bytes = bpar_touch_volume(situation->chain, member->touch);
    double share = bpar_busiest_share(member->family, template);
    bool crosses = bpar_template_size(&following) == 1 && bpar_template_size(&layout->template) > 1;
    if (!crosses && same_cuts(template, &following, &positions))
        return 0;
    double trips = (double)member->family->launches * (member->written ? 2 : 1);
    return trips * (situation->machine->latency +
                    bytes * fmin(share, 0.5) * situation->machine->seconds_per_byte);
}

bpar_cost bpar_group_cost(const bpar_situation *situation, const bpar_group *group,
                          const bpar_template *template, const bpar_layout *settled)
{
    bpar_cost cost = {0};
    BPAR_EACH (family, &group->families) {
        trial self = trial_of(situation, group, *family, template);
        cost.run += (double)(*family)->launches * (launch_seconds(&self) + exchange_seconds(&self));
    }
    BPAR_EACH (member, &group->members) {
        const bpar_layout *layout = &settled[situation->chain->views.items[member->view].slot];
        if (bpar_layout_exists(layout))
            cost.run += shuttle_seconds(situation, member, template, layout);
        else
            cost.move += move_seconds(situation, member, template);
    }
    return cost;
}
