// Finds or makes the allocation that holds an array's footprint. This may evict others.
#pragma once

#include <bpar/generated.h>

#include "host/allocation.h"
#include "memory/extents.h"

// The object that holds an array's base, if it is known.
bpar_extent bpar_extent_of(const bpar_array *array, long address);

// For an array without tables, whose footprint lies within `hull`. That may be in a table's row.
const bpar_stretch *bpar_track_flat(const bpar_array *array, bpar_range hull);

// For the rows that `subscripts` name, and their bytes `columns`. NULL if a row is missing or two
// of them overlap.
bpar_allocation *bpar_track_table(const bpar_array *array, const bpar_box *subscripts,
                                  bpar_range columns);
// Reads a pointer from one of the program's tables.
const void *bpar_table_entry(const void *table, long index);
