// What a decoder of CS-SDM is given. Its answer depends on nothing else, so it can be cached.
#pragma once

#include "sdm/model/model.h"

// An estimate is a total of a reading divided by its count, rounded to this many steps a unit.
enum { ESTIMATE_STEPS = 64 };

typedef struct {
    const Model *model;
    const float *estimates; // [totals][counters]; all zero where a total has no count
    List hint;              // the cue, if every value was written at its own address; else empty
    int fewest_ones, most_ones;
} Problem;

// Writes ascending positions, at most problem->most_ones, and returns how many.
typedef int Decoder(const Problem *problem, uint32_t *positions);

Decoder sdm_decode_cosamp, sdm_decode_linear;

// Sets the largest coefficients to 1: at least the fewest ones, and then all above `threshold`.
int sdm_pick_ones(const Problem *problem, const float *coefficients, float threshold,
                  uint32_t *positions);
// Fills `indices` with those of the `wanted` largest values, largest first.
void sdm_find_largest(const float *values, int count, int wanted, uint32_t *indices);
