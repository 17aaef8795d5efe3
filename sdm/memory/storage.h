// A memory's store, across its ranks. Rank 0 holds the lock and commits; every rank loads and
// writes its own cells. Collective, unless a comment says not.
#pragma once

#include "sdm/memory/memory.h"

// Builds a new memory from the store.
bool sdm_storage_open(Memory *memory, const char *path, GError **error);
bool sdm_storage_create(Memory *memory, const char *path, GError **error);
bool sdm_storage_save(Memory *memory, GError **error);
bool sdm_storage_verify(Memory *memory, GError **error);
void sdm_storage_close(Memory *memory);

// These three are not collective, and do nothing for a memory without a store.

// Takes note of the writes in memory->parcel.
void sdm_storage_record(Memory *memory, int count);
// Adds the journal's writes to the cells, the first time.
bool sdm_storage_replay(Memory *memory, GError **error);
// Loads the cells of the back end's last activation.
bool sdm_storage_load_active(Memory *memory, GError **error);
