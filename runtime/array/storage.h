// How a distributed array lies in one rank's memory.
#pragma once

#include <bpar/distributed.h>
#include <bpar/transfer.h>

#include "base/vector.h"

struct bpar_distributed {
    bpar_layout layout;
    BPAR_VECTOR(bpar_local_block) blocks;
    void *memory;         // NULL if the elements are the caller's
    bpar_exchange *halos; // NULL until the first update
};

// An array like `model` whose one block is `whole`, on the root.
bpar_distributed *bpar_distributed_view(const bpar_distributed *model, int root, void *whole);

// `box` lies in the block or its halo.
bpar_piece bpar_block_piece(const bpar_local_block *block, const bpar_box *box);
