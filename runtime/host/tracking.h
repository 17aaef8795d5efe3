// Finds or makes the allocation that holds an array's footprint. This may evict others.
#pragma once

#include <bpar/generated.h>

#include "host/allocation.h"
#include "memory/extents.h"

// The object that holds an array's base, if it is known.
bpar_extent bpar_extent_of(const bpar_array *array, long address);
// Whether a footprint may lie in a scalar variable, which serial code uses without an acquire.
bool bpar_may_be_scalar(const bpar_view *view, bpar_range hull);

// An allocation without addresses yet, for an array with that base.
bpar_allocation *bpar_track_new(const void *anchor);
// For an array without tables, whose footprint lies within `hull`. That may be in a table's row.
bpar_stretch bpar_track_flat(const bpar_array *array, bpar_range hull);
