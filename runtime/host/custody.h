// Getting memory back for the host: from the queue, and from the workers.
#pragma once

#include "host/allocation.h"

// Each runs the queue first, if that touches the memory in a way that conflicts.

// Returns whether anything had to be fetched.
bool bpar_take_range(bpar_range range, bool write);
void bpar_take_allocation(bpar_allocation *allocation, bool write);
// With `write`, every allocation ends up private.
void bpar_take_all(bool write);

// Brings an allocation home and forgets it.
void bpar_evict(bpar_allocation *allocation);
void bpar_evict_all(void);
// Takes a row out of its table. Its data comes home if `keep` is set.
void bpar_detach_row(bpar_allocation *allocation, long number, bool keep);
// Forgets memory whose life ends, without fetching it.
void bpar_discard(bpar_range range);

// Counts the allocations and rows that have been dropped, after which pointers to them are stale.
extern long bpar_evictions;
// Counts the rows of the tables that have been dropped.
extern long bpar_lost_rows;
