#include "schedule/layout.h"

#include "schedule/footprint.h"

#include <math.h>

bpar_layout bpar_layout_given(const bpar_chain *chain, const bpar_member *member,
                              const bpar_template *template)
{
    bpar_layout layout = {chain->views.items[member->view],
                          .template = {template->placement, .hull = template->hull}};
    // Layouts are compared as bytes, so what has no meaning in them is cleared.
    layout.view.slot = 0;
    layout.template.placement.block[BPAR_TEMPLATE_DIMS] = 0;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        if (member->dim[k] < 0 && bpar_template_cuts(template, k))
            return (bpar_layout){0};
        layout.dim[k] = member->dim[k];
        layout.template.placement.offset[k] -= member->offset[k];
        layout.template.hull.begin[k] += member->offset[k];
        layout.template.hull.end[k] += member->offset[k];
    }
    return layout;
}

bpar_layout bpar_layout_wished(const bpar_chain *chain, const bpar_member *member,
                               const bpar_placement *placement)
{
    bpar_layout layout = {
        chain->views.items[member->view], {-1, -1, -1}, bpar_template_whole(placement->ranks, 0)};
    layout.template.placement.first = placement->first;
    for (int k = 0; k < BPAR_TEMPLATE_DIMS && k < layout.view.dims && k < placement->dims; k++) {
        layout.dim[k] = k;
        layout.template.placement.block[k] = placement->block[k];
        layout.template.placement.step[k] = placement->step[k];
        layout.template.hull.begin[k] = member->subscripts.begin[k];
        layout.template.hull.end[k] = member->subscripts.end[k];
    }
    return layout;
}

// The address of the element that a touch's first iteration is centred on.
static long first_address(const bpar_view *view, const bpar_touch *touch, const bpar_box *domain)
{
    long address = view->base;
    for (int dim = 0; dim < view->dims; dim++) {
        const bpar_span *span = &touch->spans[dim];
        long subscript = span->min;
        if (span->axis != BPAR_NO_AXIS && span->low > -BPAR_UNBOUNDED &&
            span->high < BPAR_UNBOUNDED)
            subscript = bpar_floor_divide(span->scale * domain->begin[span->axis] +
                                              (span->low + span->high) / 2,
                                          span->divisor);
        address += subscript * view->stride[dim];
    }
    return address;
}

// One dimension of a layout, as a member's iterations walk along it.
typedef struct {
    double start; // the layout's subscript at the first iteration
    double slope; // subscripts for each iteration
    int k;        // the dimension of the member's template that walks, or -1
} walk;

static int template_dim_of(const bpar_seat *seat, const bpar_span *span)
{
    bool moves = span->axis != BPAR_NO_AXIS && span->scale && span->low > -BPAR_UNBOUNDED &&
                 span->high < BPAR_UNBOUNDED;
    for (int k = 0; moves && k < BPAR_TEMPLATE_DIMS; k++)
        if (seat->axis[k] == span->axis)
            return k;
    return -1;
}

static walk walk_along(const bpar_view *theirs, long dim, const bpar_view *view,
                       const bpar_member *member)
{
    long stride = theirs->stride[dim], row = dim ? theirs->stride[dim - 1] : BPAR_UNBOUNDED;
    long bytes =
        first_address(view, member->touch, &member->family->heaviest->domain) - theirs->base;
    walk path = {(double)(dim ? bpar_modulo(bytes, row) : bytes) / (double)stride, .k = -1};
    for (int own = 0; own < view->dims && path.k < 0; own++) {
        const bpar_span *span = &member->touch->spans[own];
        long reach = (span->max - span->min + 1) * view->stride[own];
        if (view->stride[own] >= row || reach <= stride || reach > row)
            continue;
        path.k = template_dim_of(&member->family->seat, span);
        path.slope = (double)(view->stride[own] * span->scale) / (double)(stride * span->divisor);
    }
    if (path.k < 0 || fabs(path.slope) >= 1)
        path.start = floor(path.start);
    return path;
}

// Cuts dimension path->k of `ours` at the images of the boundaries of dimension `k` of `theirs`.
static void copy_cuts(const bpar_template *theirs, int k, const walk *path, long first_position,
                      bpar_template *ours)
{
    long width = theirs->placement.block[k], offset = theirs->placement.offset[k];
    long number = bpar_floor_divide((long)floor(path->start) + offset, width);
    long earlier = number - bpar_floor_divide(theirs->hull.begin[k] + offset, width);
    long later = bpar_floor_divide(theirs->hull.end[k] - 1 + offset, width) - number;
    bool rises = path->slope > 0;
    long entry = number * width - offset + (rises ? 0 : width - 1);
    long begin = first_position + (long)ceil(((double)entry - path->start) / path->slope - 1e-6);
    long block = bpar_max(1, lround((double)width / fabs(path->slope)));
    ours->placement.block[path->k] = block;
    ours->placement.offset[path->k] = -begin;
    ours->placement.step[path->k] = rises ? theirs->placement.step[k] : -theirs->placement.step[k];
    ours->hull.begin[path->k] = begin - (rises ? earlier : later) * block;
    ours->hull.end[path->k] = begin + ((rises ? later : earlier) + 1) * block;
}

bpar_template bpar_layout_follow(const bpar_layout *layout, const bpar_chain *chain,
                                 const bpar_member *member)
{
    const bpar_template *theirs = &layout->template;
    bpar_template ours = bpar_template_whole(theirs->placement.ranks, 0);
    bpar_box positions =
        bpar_seat_positions(&member->family->seat, &member->family->heaviest->domain);
    long subscripts[BPAR_TEMPLATE_DIMS] = {0};
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        if (!bpar_template_cuts(theirs, k))
            continue;
        walk path =
            walk_along(&layout->view, layout->dim[k], &chain->views.items[member->view], member);
        subscripts[k] = (long)floor(path.start);
        if (path.k >= 0 && !ours.placement.step[path.k])
            copy_cuts(theirs, k, &path, positions.begin[path.k], &ours);
    }
    ours.placement.first =
        bpar_template_owner(theirs, subscripts) - bpar_template_owner(&ours, positions.begin);
    return ours;
}

bpar_box bpar_layout_subscripts(const bpar_layout *layout, const bpar_box *cell)
{
    const bpar_view *view = &layout->view;
    bpar_box subscripts = BPAR_UNIT_BOX;
    subscripts.begin[0] = bpar_floor_divide(view->low - view->base, view->stride[0]);
    subscripts.end[0] = bpar_ceil_divide(view->high - view->base, view->stride[0]);
    for (int dim = 1; dim < view->dims; dim++)
        subscripts.end[dim] = view->stride[dim - 1] / view->stride[dim];
    for (int k = 0; k < BPAR_TEMPLATE_DIMS; k++) {
        long dim = layout->dim[k];
        if (dim < 0)
            continue;
        subscripts.begin[dim] = bpar_max(subscripts.begin[dim], cell->begin[k]);
        subscripts.end[dim] = bpar_min(subscripts.end[dim], cell->end[k]);
    }
    return subscripts;
}
