#include "schedule/band.h"

#include "schedule/footprint.h"

enum {
    WIDEST_BAND = 32,
    FORCED_BAND = 4,
    ROWS_PER_REPEATED_ROW = 16, // every rank computes the band, so it is a small part of a share
    LEAST_READERS = 3,
};

// A batch as it grows.
typedef struct {
    bpar_bounds rows; // positions along dimension 0
    double pivot_bytes;
    long readers; // steps that read a pivot
} band;

bool bpar_reads_pivot(const bpar_chain *chain, const bpar_touch *touch, int axis)
{
    for (int dim = 0; dim < bpar_touch_view(chain, touch)->dims; dim++)
        if (touch->spans[dim].axis == axis || touch->spans[dim].via)
            return false;
    return touch->mode == BPAR_READ;
}

static void widen(band *self, long low, long high)
{
    self->rows = (bpar_bounds){bpar_min(self->rows.low, low), bpar_max(self->rows.high, high)};
}

// An array without rows, such as a copy of the pivot row, counts as part of the band.
static void take_rows(band *self, const bpar_member *member, const bpar_touch *touch)
{
    int dim = member->dim[0];
    if (dim >= 0)
        widen(self, touch->spans[dim].min - member->offset[0],
              touch->spans[dim].max - member->offset[0]);
}

static bool keeps_to_its_row(const bpar_member *member, const bpar_touch *touch,
                             const bpar_seat *seat)
{
    if (member->dim[0] < 0)
        return false;
    const bpar_span *span = &touch->spans[member->dim[0]];
    return bpar_span_follows(span, seat->axis[0]) && span->low == span->high &&
           span->low - member->offset[0] == seat->shift[0];
}

static bool exists_whole(const bpar_view *view, const bpar_touch *touch)
{
    bpar_box subscripts = bpar_touch_extent(touch, view->dims);
    bpar_strided bytes = bpar_view_bytes(view, &subscripts);
    return bytes.start >= view->low && bpar_strided_end(&bytes) <= view->high;
}

// A step that does not run along the rows must lie in the band, with all that it touches.
static bool admit(band *self, const bpar_grouping *grouping, long step)
{
    const bpar_chain *chain = grouping->chain;
    const bpar_seat *seat = &grouping->seats[chain->steps.items[step]];
    bool along_rows = seat->axis[0] != BPAR_NO_AXIS;
    double bytes = 0;
    if (!along_rows)
        widen(self, seat->shift[0], seat->shift[0]);
    BPAR_EACH_TOUCH (touch, chain, bpar_step_pattern(chain, step)) {
        const bpar_member *member =
            bpar_group_member(&grouping->groups.items[seat->template], touch->view);
        if (!member->written || keeps_to_its_row(member, touch, seat))
            continue;
        if (along_rows && !(bpar_reads_pivot(chain, touch, seat->axis[0]) &&
                            exists_whole(bpar_touch_view(chain, touch), touch)))
            return false;
        take_rows(self, member, touch);
        bytes += along_rows ? bpar_touch_volume(chain, touch) : 0;
    }
    self->pivot_bytes += bytes;
    self->readers += bytes > 0;
    return true;
}

// 0 where a batch would save neither messages nor trips to memory.
static long widest_band(const bpar_group *group, const bpar_template *template,
                        const bpar_machine *machine)
{
    if (bpar_template_cuts(template, 1) || bpar_template_cuts(template, 2))
        return 0;
    if (!bpar_template_cuts(template, 0))
        return template->tile[0] ? WIDEST_BAND : 0;
    long share = bpar_box_width(&group->hull, 0) / template->placement.ranks;
    return bpar_max(bpar_min(share / ROWS_PER_REPEATED_ROW, WIDEST_BAND),
                    machine->always ? FORCED_BAND : 0);
}

long bpar_form_band(const bpar_grouping *grouping, const bpar_template *template,
                    const bpar_machine *machine, long first, long end, bpar_beat *beats)
{
    int group = grouping->seats[grouping->chain->steps.items[first]].template;
    long widest = widest_band(&grouping->groups.items[group], template, machine), last = first;
    band fitting = {.rows = {BPAR_UNBOUNDED, -BPAR_UNBOUNDED}}, grown = fitting;
    for (; widest && last < end && admit(&grown, grouping, last); last++) {
        if (grown.rows.high - grown.rows.low >= widest ||
            grown.pivot_bytes > (double)machine->far_cache)
            break;
        fitting = grown;
    }
    if (fitting.readers < LEAST_READERS || fitting.rows.low > fitting.rows.high)
        return first;
    for (long step = first; step < last; step++)
        beats[step] = (bpar_beat){.joins = step > first};
    beats[first].band_begin = fitting.rows.low;
    beats[first].band_end = fitting.rows.high + 1;
    return last;
}
