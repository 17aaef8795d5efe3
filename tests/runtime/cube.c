#include "cube.h"

#include <string.h>

static void add_touch(bpar_chain *chain, int view, bpar_mode mode, long side, long reach)
{
    BPAR_RESERVE(&chain->touches, chain->touches.count + 1);
    bpar_touch *touch = memset(&chain->touches.items[chain->touches.count++], 0, sizeof *touch);
    touch->view = view;
    touch->mode = mode;
    for (int dim = 0; dim < 3; dim++) {
        bpar_span *span = &touch->spans[dim];
        span->axis = dim;
        span->scale = span->divisor = 1;
        span->low = -reach, span->high = reach;
        span->min = 1 - reach, span->max = side - 2 + reach;
    }
}

static bpar_chain sweeps(long side, int steps, const long *strides)
{
    bpar_chain chain = {0};
    for (int cube = 0; cube < CUBES; cube++)
        bpar_chain_view(&chain, &(bpar_view){bpar_chain_slot(&chain, cube),
                                             3,
                                             0,
                                             {strides[0], strides[1], strides[2]},
                                             -BPAR_UNBOUNDED,
                                             BPAR_UNBOUNDED});
    for (int step = 0; step < steps; step++) {
        add_touch(&chain, step % CUBES, BPAR_READ, side, 1);
        add_touch(&chain, (step + 1) % CUBES, BPAR_WRITE, side, 0);
        bpar_chain_add_step(
            &chain, (bpar_pattern){.cuttable = 7,
                                   .axes = 3,
                                   .touch_count = 2,
                                   .operations = 16.0 * (double)(side * side * side),
                                   .domain = {{1, 1, 1, 0}, {side - 1, side - 1, side - 1, 1}}});
    }
    return chain;
}

bpar_option cube_loop_place(const cube_loop *self, const bpar_layout *layouts)
{
    bpar_standing standings[CUBES];
    for (int cube = 0; cube < CUBES; cube++)
        standings[cube] = (bpar_standing){self->shape, layouts[cube], .untouched = 1, .blank = 1};
    bpar_situation situation = {&self->chain,
                                &self->machine,
                                standings,
                                (bpar_coherence *[CUBES]){0},
                                (const bpar_placement *[CUBES]){0},
                                1e-10};
    bpar_grouping grouping = bpar_group_chain(&self->chain);
    bpar_option option = bpar_place_chain(&situation, &grouping, BPAR_FOR_GOOD);
    bpar_option_finish(&option, &situation, &grouping);
    bpar_grouping_release(&grouping);
    return option;
}

cube_loop cube_loop_new(long side, int steps, int ranks, double seconds_per_byte)
{
    long strides[] = {side * side * 8, side * 8, 8};
    cube_loop self = {
        sweeps(side, steps, strides), bpar_shape_flat(0),
        .machine = {ranks, false, 2e-6, seconds_per_byte, 32 << 10, 1 << 20, 8 << 20, 1e12}};
    bpar_shape_refine(&self.shape, 0, strides, 2);
    self.option = cube_loop_place(&self, (bpar_layout[CUBES]){0});
    return self;
}

void cube_loop_release(cube_loop *self)
{
    bpar_option_release(&self->option);
    bpar_chain_release(&self->chain);
}

void cube_open_states(const cube_loop *self, int rank, int ranks, bpar_coherence **states)
{
    long side = self->shape.pitch[0] / self->shape.pitch[1];
    for (int cube = 0; cube < CUBES; cube++) {
        states[cube] = bpar_coherence_new(rank, ranks, &self->shape);
        bpar_coherence_blank(states[cube], &(bpar_box){{0, 0, 0, 0}, {side, side, side * 8, 1}});
    }
}

void cube_close_states(bpar_coherence **states)
{
    for (int cube = 0; cube < CUBES; cube++)
        bpar_coherence_release(states[cube]);
}
