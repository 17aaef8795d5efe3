// The chain for a nest whose arrays do not exist: each gets an allocation of its own, at address 0.
#pragma once

#include "schedule/chain.h"

typedef struct {
    int array; // its number in the nest
    bpar_box subscripts;
    bool written;
    bpar_shape shape;
} bpar_staged_array;

typedef struct {
    bpar_chain chain;                      // whose view k is the only one of slot k
    BPAR_VECTOR(bpar_staged_array) arrays; // by slot
} bpar_staging;

// Fills in a zeroed staging. See bpar_preview_nest for the result, and for the arrays left out.
bool bpar_stage_nest(bpar_staging *staging, const bpar_nest *nest);
void bpar_staging_release(bpar_staging *staging);

// The subscripts of a box of a slot's shape, which lies within the slot's hull.
bpar_box bpar_staged_subscripts(const bpar_staging *staging, int slot, const bpar_box *box);
