// Recognises the formulas of linear generators, whose state can be advanced by many steps at once.
#pragma once

#include "nest/tree.h"

enum { XORSHIFTS = 3 };

typedef struct {
    // The new state is (multiplier * state + increment) % modulus or, if that is 0, & mask.
    Expr *multiplier, *increment; // unsigned longs; NULL for a xorshift
    uint64_t modulus, mask;
    uint64_t largest_seed; // with a modulus: beyond it, the source's own arithmetic may overflow
    int shifts[XORSHIFTS]; // in order; negative ones go right
} LinearStep;

// Whether `state = formula` is such a step, with constants that the nodes leave alone.
bool find_linear_step(Unit *unit, Expr *formula, const Variable *state, const GPtrArray *nodes,
                      LinearStep *step);
