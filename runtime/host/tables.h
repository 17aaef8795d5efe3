// Finds or makes the allocation for a table of row pointers. This may evict others.
#pragma once

#include <bpar/generated.h>

#include "host/allocation.h"

// For the rows that `subscripts` name, and their bytes `columns`. NULL if a row is missing or two
// of them overlap.
bpar_allocation *bpar_track_table(const bpar_array *array, const bpar_box *subscripts,
                                  bpar_range columns);
// Reads a pointer from one of the program's tables.
const void *bpar_table_entry(const void *table, long index);

// What that takes the host, in seconds.
typedef struct {
    double once;   // to attach the rows, and in the end to drop them
    double always; // to see that the pointers have not changed
} bpar_toll;

bpar_toll bpar_table_toll(const bpar_array *array, const bpar_box *subscripts);
// The seconds that have gone into tables which are no longer tracked.
double bpar_tolls_lost(void);
