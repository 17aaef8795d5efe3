// A memory: a model and its back end on each rank, and perhaps a store. These functions are the
// public ones with GError, and are collective.
#pragma once

#include "sdm/backend/backend.h"
#include "sdm/kernels/kernels.h"
#include "sdm/memory/dealing.h"
#include "sdm/memory/router.h"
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
    const Kernels *kernels;
    Dealer dealer;
    Router *router; // or NULL
    bpar_device device;
    History history;
    bpar_sdm_options options;
    bool is_writable;
    Storage *storage; // or NULL
    long culprit;     // the vector at fault in the last call, or -1
    bool is_culprit_a_value;

    GArray *parcel, *counts;
    Lists cues, sent, received; // this home's, and what last passed between ranks
    uint64_t *marks, mark;      // by position, to find those that were met before
    // For a batch of the back end:
    int64_t *readings;
    Guess *guesses;
    uint32_t *positions;
    // The same, for the answers that go to rank 0:
    float *raw;
    bpar_sdm_recall *recalls;
    uint32_t *recalled; // has room for all homes'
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

static inline bool is_routed(const Memory *memory)
{
    return memory->router && memory->device == BPAR_CPU;
}

// How many vectors to deal out at a time. No home gets more than a batch of the back end.
int sdm_memory_step(const Memory *memory);
// Takes this home's addresses, and returns a request for each of the whole batch: its active cells
// on this rank if the memory is routed, and else the address. They last until the next transfer.
Batch sdm_memory_request(Memory *memory, const Batch *own);
// Not collective. Activates the cells of some requests.
bool sdm_memory_serve(Memory *memory, const Batch *requests, GError **error);
// Not collective. Finds this rank's cells itself, and adds the writes. `active` may be NULL.
bool sdm_memory_apply(Memory *memory, const Parcel *parcel, uint32_t *active, GError **error);
