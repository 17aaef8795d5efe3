// Pages that an idle worker touches ahead of need, where a first touch is dear (see balloon.h).
//
// What the host's serial code fills is likely to be shared out. So a worker on the host's node
// keeps as much memory resident as its share of the host's, and frees the excess just before it
// receives data. Linux then hands the same pages out again, and the hypervisor has no part in it.
#pragma once

#include "memory/ranges.h"

#include <stdbool.h>

// Holds no data. All zeros make one that stays empty.
typedef struct {
    long host_process;
    int ranks;
    bpar_range room;
    long bytes; // that are resident, from the start of the room
} bpar_stock;

bpar_stock bpar_stock_open(long host_process, int ranks);
// Gains a huge page, or loses any surplus. Returns whether it gained one.
bool bpar_stock_tend(bpar_stock *stock);
// Frees at least that much, or all.
void bpar_stock_spend(bpar_stock *stock, long bytes);

// A worker's own.
extern bpar_stock bpar_worker_stock;
