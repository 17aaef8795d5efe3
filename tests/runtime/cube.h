// A stencil's time loop on two cubes, placed for any number of ranks without starting one.
#pragma once

#include "schedule/placing.h"

enum { CUBES = 2 };

typedef struct {
    bpar_chain chain;
    bpar_shape shape;
    bpar_option option;
} cube_loop;

cube_loop cube_loop_new(long side, int steps, int ranks);
void cube_loop_release(cube_loop *self);
