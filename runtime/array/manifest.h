// Puts the boxes of an exchange into an order on which the two ends agree.
//
// Each rank finds its boxes by walking its own blocks, so a sender and a receiver meet the same
// boxes in different orders. Both give a box the same label, and sort by it.
#pragma once

#include <bpar/distributed.h>
#include <bpar/transfer.h>

#include "base/vector.h"

typedef struct {
    long parts[3][BPAR_DIMS];
} bpar_label;

typedef struct {
    bpar_label label;
    int peer;
    const bpar_local_block *block;
    bpar_box box;
} bpar_shipment;

typedef BPAR_VECTOR(bpar_shipment) bpar_shipments;

// A zeroed manifest is empty.
typedef struct {
    bpar_shipments sends, receives;
} bpar_manifest;

// Empties the manifest into a new exchange.
bpar_exchange *bpar_manifest_finish(bpar_manifest *manifest);
