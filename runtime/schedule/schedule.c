#include "schedule/schedule.h"

bpar_template bpar_template_whole(int ranks, int owner)
{
    return (bpar_template){
        .placement = {BPAR_TEMPLATE_DIMS, ranks, .block = {1, 1, 1, 1}, .first = owner},
        .hull = BPAR_UNIT_BOX};
}

static long cells_along(const bpar_template *template, int dim)
{
    const bpar_placement *placement = &template->placement;
    if (placement->step[dim] % placement->ranks == 0)
        return 1;
    long offset = placement->offset[dim], width = placement->block[dim];
    return bpar_floor_divide(template->hull.end[dim] - 1 + offset, width) -
           bpar_floor_divide(template->hull.begin[dim] + offset, width) + 1;
}

bool bpar_template_cuts(const bpar_template *template, int dim)
{
    return cells_along(template, dim) > 1;
}

double bpar_template_size(const bpar_template *template)
{
    double cells = 1;
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++)
        cells *= (double)cells_along(template, dim);
    return cells;
}

int bpar_template_owner(const bpar_template *template, const long *position)
{
    long inside[BPAR_TEMPLATE_DIMS];
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++)
        inside[dim] = bpar_max(template->hull.begin[dim],
                               bpar_min(position[dim], template->hull.end[dim] - 1));
    return bpar_owner(&template->placement, inside);
}

typedef struct {
    const bpar_box *hull;
    bpar_cells *cells;
} cell_list;

static void add_cell(const bpar_box *block, int owner, void *context)
{
    const cell_list *list = context;
    bpar_cell_of cell = {owner, *block};
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++) {
        if (block->begin[dim] == list->hull->begin[dim])
            cell.box.begin[dim] = -BPAR_UNBOUNDED;
        if (block->end[dim] == list->hull->end[dim])
            cell.box.end[dim] = BPAR_UNBOUNDED;
    }
    BPAR_PUSH(list->cells, cell);
}

void bpar_template_cells(const bpar_template *template, int rank, bpar_cells *cells)
{
    cells->count = 0;
    bpar_visit_blocks(&template->placement, &template->hull, rank, add_cell,
                      &(cell_list){&template->hull, cells});
}

bpar_box bpar_seat_positions(const bpar_seat *seat, const bpar_box *iterations)
{
    bpar_box positions = BPAR_UNIT_BOX;
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++) {
        int axis = seat->axis[dim];
        positions.begin[dim] = seat->shift[dim] + (axis < 0 ? 0 : iterations->begin[axis]);
        positions.end[dim] = seat->shift[dim] + (axis < 0 ? 1 : iterations->end[axis]);
    }
    return positions;
}

bool bpar_seat_iterations(const bpar_seat *seat, const bpar_box *domain, const bpar_box *positions,
                          bpar_box *iterations)
{
    *iterations = *domain;
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++) {
        int axis = seat->axis[dim];
        long begin =
            bpar_max(positions->begin[dim] - seat->shift[dim], axis < 0 ? 0 : domain->begin[axis]);
        long end =
            bpar_min(positions->end[dim] - seat->shift[dim], axis < 0 ? 1 : domain->end[axis]);
        if (begin >= end)
            return false;
        if (axis >= 0)
            iterations->begin[axis] = begin, iterations->end[axis] = end;
    }
    return true;
}

void bpar_schedule_release(bpar_schedule *schedule)
{
    BPAR_RELEASE(&schedule->templates);
    BPAR_RELEASE(&schedule->seats);
    BPAR_RELEASE(&schedule->beats);
}
