// A sweep advances along dimension 0 in thin tiles, each of which runs all of a batch's steps. What
// must stay in the cache is therefore a window of width + lag slices. Where slices are too large
// for that, dimension 1 is cut too. The innermost of several dimensions stays long, for vectors.
#include "schedule/tiles.h"

#include "schedule/footprint.h"

#include <math.h>

enum {
    VECTOR_ELEMENTS = 16,
    GOOD_WINDOW = 16, // slices; with fewer, too few steps share a pass over memory
    LEAST_WINDOW = 4,
    LEAST_TILE_POINTS = 8192,
    TILES_PER_RANK = 16,
    FILLING_TILES_PER_RANK = 4,
    NARROWEST_PIPELINE_TILE = 64,
    NARROWEST_STREAM = 224, // of a matrix that is only read, at the speed of memory
    MOST_SLICES_PER_RANK = 64,
};

static const double USABLE_CACHE = 0.7;
static const double LEAST_STAGE_OPERATIONS = 1e5;

typedef struct {
    int dims;
    double extent[BPAR_TEMPLATE_DIMS]; // of one cell
    double point_bytes;
} cell_size;

static cell_size measure(const bpar_chain *chain, const bpar_group *group,
                         const bpar_template *template)
{
    cell_size size = {0};
    BPAR_EACH (member, &group->members)
        if (member->dim[0] >= 0)
            size.point_bytes +=
                bpar_view_volume(&chain->views.items[member->view], &member->subscripts);
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        long width = bpar_box_width(&group->hull, k);
        size.dims += size.dims == k && group->lead->seat.axis[k] != BPAR_NO_AXIS;
        size.point_bytes /= (double)width;
        if (bpar_template_cuts(template, k))
            width = bpar_min(width, template->placement.block[k]);
        size.extent[k] = (double)width;
    }
    return size;
}

static void cut(bpar_tiling *tiling, int k, double width, double most_lag)
{
    tiling->width[k] = bpar_max(1, (long)width);
    tiling->most_lag[k] = (long)most_lag;
    if (tiling->width[k] >= 8 * VECTOR_ELEMENTS) {
        tiling->width[k] -= tiling->width[k] % VECTOR_ELEMENTS;
        tiling->lag_unit[k] = most_lag >= 16 * VECTOR_ELEMENTS ? VECTOR_ELEMENTS : 1;
    }
}

// A tile fills about half of the nearest cache, unless one slice is larger, or it would have too
// few points to pay for a call of each step.
static void cut_outermost(bpar_tiling *tiling, const cell_size *size, double cache,
                          double near_cache)
{
    double points = size->extent[1] * size->extent[2], slice = points * size->point_bytes;
    double wanted = fmax(near_cache / 2 / slice, size->dims > 1 ? LEAST_TILE_POINTS / points : 0);
    double window = cache / slice, width = fmax(1, fmin(wanted, window / 4));
    cut(tiling, 0, width, window - width);
}

static void cut_both(bpar_tiling *tiling, const cell_size *size, double cache)
{
    double rows = cache / (size->point_bytes * size->extent[2]);
    double window = size->dims == 2 ? GOOD_WINDOW : sqrt(rows / 2.5);
    cut(tiling, 0, 1, window - 1);
    double breadth = rows / window, lag = size->dims == 2 ? breadth / 4 : window - 1;
    cut(tiling, 1, breadth - lag, lag);
}

bpar_tiling bpar_tiling_for(const bpar_chain *chain, const bpar_group *group,
                            const bpar_template *template, const bpar_machine *machine)
{
    bpar_tiling tiling = {.lag_unit = {1, 1, 1}};
    cell_size size = measure(chain, group, template);
    double row = size.point_bytes * size.extent[2], slice = row * size.extent[1];
    double cache = USABLE_CACHE * (double)machine->far_cache;
    if ((size.dims == 1 ? slice * LEAST_WINDOW : row * LEAST_WINDOW * GOOD_WINDOW) > cache)
        cache = USABLE_CACHE * (double)machine->shared_cache;
    if (!size.dims || slice * size.extent[0] <= cache)
        return tiling;
    if (size.dims == 1 || slice * GOOD_WINDOW <= cache)
        cut_outermost(&tiling, &size, cache, (double)machine->near_cache);
    else
        cut_both(&tiling, &size, cache);
    for (int k = 0; k < BPAR_TEMPLATE_DIMS && !machine->always; k++) {
        long grain = bpar_group_grain(group, k);
        tiling.width[k] = bpar_ceil_divide(tiling.width[k], grain) * grain;
    }
    return tiling;
}

long bpar_pipeline_tiles(const bpar_pattern *pattern, int ranks, const bpar_machine *machine)
{
    long width = bpar_box_width(&pattern->domain, 1);
    long worthwhile = (long)fmin(pattern->operations / ranks / LEAST_STAGE_OPERATIONS, 1e6);
    long narrowest =
        pattern->flags & BPAR_COLUMNS_APART ? NARROWEST_STREAM : NARROWEST_PIPELINE_TILE;
    long tiles = bpar_min(worthwhile, width / bpar_max(narrowest, pattern->grain[1]));
    tiles = bpar_min(tiles, (long)TILES_PER_RANK * ranks);
    return bpar_max(tiles, machine->always ? bpar_min(width, 3) : 1);
}

bool bpar_pipeline_fills(const bpar_pattern *pattern, const bpar_machine *machine)
{
    long each = machine->always ? 1 : FILLING_TILES_PER_RANK;
    return bpar_pipeline_tiles(pattern, machine->ranks, machine) >= each * machine->ranks;
}

// Whether axis 0 walks through the touch's memory from one end to the other.
static bool streams(const bpar_touch *touch, int dims)
{
    int dim = 0;
    while (dim < dims - 1 && touch->spans[dim].min == touch->spans[dim].max)
        dim++;
    return touch->spans[dim].axis == 0 || touch->spans[dim].via;
}

long bpar_slice_width(const bpar_chain *chain, const bpar_pattern *pattern,
                      const bpar_machine *machine)
{
    double streamed = 0, other = 0, cache = (double)machine->far_cache;
    BPAR_EACH_TOUCH (touch, chain, pattern) {
        if (touch->mode == BPAR_PRIVATE)
            return 0;
        *(streams(touch, bpar_touch_view(chain, touch)->dims) ? &streamed : &other) +=
            bpar_touch_volume(chain, touch);
    }
    if (pattern->order != BPAR_PARALLEL || !(pattern->cuttable & 1) ||
        pattern->flags & BPAR_TILED || streamed < 2 * cache * machine->ranks || other > cache / 2)
        return 0;
    double slices = fmin(streamed / (cache / 2), MOST_SLICES_PER_RANK * machine->ranks);
    long grain = bpar_max(1, pattern->grain[0]);
    return bpar_ceil_divide(1 + (long)((double)bpar_box_width(&pattern->domain, 0) / slices),
                            grain) *
           grain;
}
