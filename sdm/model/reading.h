// What the active cells say about a cue, before decoding.
//
// A reading is an array of int64_t: a tally, then one or two weighted totals of the cells' rows.
// Every term is an integer, so ranks' parts add up to the same reading in any order.
#pragma once

#include "sdm/model/geometry.h"

#include <math.h>

enum {
    TALLY_ACTIVE,  // cells
    TALLY_WRITTEN, // those of them with a count
    TALLY_WEIGHT,  // the sum of their weights in the mean
};
enum { TALLY_FIELDS = 8 };

typedef enum {
    // Each row divided by its count, so that no cell outvotes the others.
    TOTAL_MEAN = 0,
    // In CS-SDM, each row divided by the cube of its count. The fewer writes a cell has had, the
    // less it blurs a vector, and this is what recalls skewed data.
    TOTAL_LIGHT = 1,
    // In the classic designs, each row as it is.
    TOTAL_SUMS = 1,
    TOTALS = 2,
} Total;

// The weight of a cell with count 1. Counts up to 16 divide it.
enum { UNIT_WEIGHT = 720720, MOST_NARROW_COUNT = INT8_MAX };

static inline int reading_size(const Geometry *geometry, int totals)
{
    return TALLY_FIELDS + totals * geometry->counters;
}

static inline const int64_t *reading_total(const Geometry *geometry, const int64_t *reading,
                                           Total total)
{
    return reading + reading_size(geometry, total);
}
