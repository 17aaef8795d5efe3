// The exact number of bytes that loops over a[i + c] move, by following every element.
#pragma once

#include "schedule/schedule.h"

enum { BPAR_MOST_COUNTED_RANKS = 64 };

// A step with one axis, whose touches follow it. Each cell's box holds its iterations. A step
// without cells has not been placed yet.
typedef struct {
    const bpar_pattern *pattern;
    bpar_cells cells;
} bpar_placed_step;

// The bytes of a view that the steps send, in their order, when all of it starts on the host. If
// some are not placed, it is a lower bound.
long bpar_count_bytes(const bpar_chain *chain, int view, const bpar_placed_step *steps, long count);
