// The loops that take the time, in one version for each instruction set.
#pragma once

#include "common/error.h"
#include "engine/stage.h"

#include <stdint.h>

enum { MOST_BUNDLE_FAN_IN = 1024, KERNELS_SCRATCH_FLOATS = MOST_BUNDLE_FAN_IN * MOST_LANES };

// What the bundles must be like.
typedef struct {
    int most_neurons;
    int least_neurons; // fewer that share their sources go singly
    int stride_unit;   // weights are padded with zeros to a multiple of it
} BundleRules;

typedef struct {
    const char *name;
    BundleRules many_lanes, one_lane;
    // Computes the stage's own neurons for the first `used` lanes, or a few more.
    void (*run_stage)(const Stage *stage, const Tile *tile);
    // A bit for each of the first `used` lanes that is not zero in some of `count` slots.
    uint64_t (*nonzero_lanes)(const float *slots, long count, int lanes, int used);
    // Applies any activation but a clip.
    void (*activate)(const Activation *activation, float *values, long count);
    // to[column * to_stride + i] = from[rows[i] * from_stride + column]; NULL rows are 0, 1, 2..
    void (*transpose)(float *to, long to_stride, const float *from, long from_stride,
                      const int *rows, int row_count, int columns);
} Kernels;

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;

// Sets are numbered from the most portable. This is the best that the processor runs, or the one
// that BPAR_NNET_KERNELS names if that is less.
int kernels_level(void);
const Kernels *kernels_at(int level);
