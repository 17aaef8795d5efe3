// The written cells on disk, in small blocks that are checked and loaded on their own. The blocks
// do not depend on the number of ranks, and each rank handles those of its own cells.
#pragma once

#include "sdm/store/header.h"

// Loading adds to the cells, so writes need not wait for it.
typedef struct {
    Disk disk; // borrowed
    Model *model;
    uint64_t end;             // of the snapshot
    long blocks, blocks_left; // this rank's, and those not yet loaded
    bool *is_loaded;
    GByteArray *buffer;
} Loader;

void sdm_loader_init(Loader *loader, const Disk *disk, const Header *header, Model *model);
void sdm_loader_clear(Loader *loader);
// Loads the blocks of these cells, or all once that is cheaper.
bool sdm_loader_load(Loader *loader, const Batch *cells, GError **error);
bool sdm_loader_load_all(Loader *loader, GError **error);
// Checks all of this rank's blocks, and loads none.
bool sdm_loader_verify(Loader *loader, GError **error);

// Where the blocks begin, after the header and their directory.
uint64_t sdm_snapshot_start(const Geometry *geometry);
// Of this rank's blocks.
uint64_t sdm_snapshot_bytes(const Model *model);
// Writes them from `offset` on, and their part of the directory.
bool sdm_snapshot_write(const Disk *disk, const Model *model, uint64_t offset, GError **error);
