// A memory: a model and its back end on each rank, and perhaps a store. These functions are the
// public ones with GError, and are collective.
#pragma once

#include "sdm/backend/backend.h"
#include "sdm/memory/group.h"
#include "sdm/model/parcel.h"
#include "sdm/store/snapshot.h"

typedef struct {
    char *name, *path; // as the user gave it, and with links resolved
    Disk disk;
    Header header;
    Loader loader;
    GArray *unplayed; // the journal's records, until the cells have them
    // The writes since the last save. Rank 0 keeps their records while the journal has room.
    GArray *unsaved;
    double unsaved_work;
} Storage;

typedef struct bpar_sdm {
    Group group;
    Model model;
    Backend *backend;
    bpar_device device;
    History history;
    bpar_sdm_options options;
    bool is_writable;
    Storage *storage; // or NULL
    long culprit;     // the vector at fault in the last call, or -1
    bool is_culprit_a_value;

    GArray *parcel, *counts;
    uint64_t *marks, mark; // by position, to find one that is given twice
    int64_t *readings;     // these four for a batch of the back end
    Guess *guesses;
    uint32_t *positions;
    float *raw;
} Memory;

// With no cells yet.
Memory *sdm_memory_new(int flags);
// With `must_fit_whole`, refuses a size whose cells could not all be written.
bool sdm_memory_build(Memory *memory, const Geometry *geometry, bool must_fit_whole,
                      GError **error);
bool sdm_memory_use_device(Memory *memory, bpar_device device, GError **error);
void sdm_memory_free(Memory *memory);

static inline bool is_root(const Memory *memory)
{
    return memory->group.rank == 0;
}

// How many ones the vectors in some role may have.
typedef struct {
    const char *role;
    int fewest_ones, most_ones;
} Limits;

// Not collective. Refuses a position that is out of range or given twice, too.
bool sdm_check_vectors(Memory *memory, const bpar_sdm_vectors *vectors, Limits limits,
                       GError **error);
// Not collective. Adds the writes to this rank's cells. `active` may be NULL.
bool sdm_memory_apply(Memory *memory, const Parcel *parcel, uint32_t *active, GError **error);
