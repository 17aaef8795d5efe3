// A stencil's time loop on two cubes, placed for any number of ranks without starting one.
#pragma once

#include "schedule/placing.h"

enum { CUBES = 2 };

typedef struct {
    bpar_chain chain;
    bpar_shape shape;
    bpar_machine machine;
    bpar_option option;
} cube_loop;

cube_loop cube_loop_new(long side, int steps, int ranks, double seconds_per_byte);
// Places it again, for cubes that have these layouts.
bpar_option cube_loop_place(const cube_loop *self, const bpar_layout *layouts);
void cube_loop_release(cube_loop *self);

// One rank's states of the cubes, which nothing has touched yet.
void cube_open_states(const cube_loop *self, int rank, int ranks, bpar_coherence **states);
void cube_close_states(bpar_coherence **states);
