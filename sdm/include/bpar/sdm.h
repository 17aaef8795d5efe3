// Sparse distributed memories: store binary vectors, and recall them from damaged cues.
//
// A vector is the list of its ones' 0-based positions, in any order. Use a memory from one thread
// at a time. A call that fails returns false or NULL, fills in `error` unless that is NULL, and
// changes nothing. Running out of memory ends the job, as it does in the runtime.
//
// With BPAR_SDM_ALL_RANKS, every call on the memory but the two getters is collective. Rank 0 gives
// the arguments and gets the results; other ranks may pass NULL for both. All ranks fail together.
#pragma once

#include <bpar/device.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bpar_sdm bpar_sdm;

typedef struct {
    char message[1024];
    long vector;   // the index in its batch of the vector at fault, or -1
    bool is_value; // and not an address or a cue
} bpar_sdm_error;

// ---- Making, opening and saving ----

typedef enum { BPAR_SDM_CS, BPAR_SDM_KANERVA, BPAR_SDM_JAECKEL } bpar_sdm_design;

// Only `length`, and `ones` for CS-SDM, must be given. Any other 0 asks for the default.
typedef struct {
    bpar_sdm_design design;
    int length;       // bits in a vector
    int ones;         // in a typical vector; 0 for dense vectors
    int rows;         // CS-SDM: sums in a cell
    int mask_bits;    // CS-SDM and Jaeckel: positions that a cell looks at
    int radius;       // Kanerva: the Hamming distance up to which a cell is active
    int counter_bits; // 8, 16, 32 or 64. A cell starts this narrow, and widens when it must.
    long cells;
    uint64_t seed;
} bpar_sdm_parameters;

enum {
    // Open for writing. Waits until the store's other writer, if there is one, has closed it.
    BPAR_SDM_WRITABLE = 1,
    // Place the cells across all ranks. Needs bpar_init, and a file system that the ranks share.
    BPAR_SDM_ALL_RANKS = 2,
};

// An empty, writable memory with no store yet.
bpar_sdm *bpar_sdm_new(const bpar_sdm_parameters *parameters, int flags, bpar_sdm_error *error);
// The store as it was last saved. Cells are loaded when a read first needs them.
bpar_sdm *bpar_sdm_open(const char *path, int flags, bpar_sdm_error *error);
// Makes a new store at `path`, which becomes the memory's own. Replaces no file.
bool bpar_sdm_save_as(bpar_sdm *memory, const char *path, bpar_sdm_error *error);
// Adds the writes since the last save to the memory's own store: all of them durably, or none.
bool bpar_sdm_save(bpar_sdm *memory, bpar_sdm_error *error);
// Verifies every checksum of the memory's store.
bool bpar_sdm_check(bpar_sdm *memory, bpar_sdm_error *error);
// Drops writes that were not saved.
void bpar_sdm_close(bpar_sdm *memory);

// With the defaults filled in.
const bpar_sdm_parameters *bpar_sdm_parameters_of(const bpar_sdm *memory);

typedef struct {
    long writes;
    int most_ones;       // that a stored vector may have
    int sums;            // in a cell, and so in a raw read
    double active_cells; // for a typical address, on average
    long capacity;       // CS-SDM: about how many random vectors it can recall; else 0
    double full_bytes;   // of memory, and of disk, once every cell is written
} bpar_sdm_facts;

bpar_sdm_facts bpar_sdm_facts_of(const bpar_sdm *memory);

// ---- Options ----

typedef enum {
    BPAR_SDM_BEST_DECODER,    // the first of the design's own
    BPAR_SDM_MESSAGE_PASSING, // these three are CS-SDM's
    BPAR_SDM_COSAMP,
    BPAR_SDM_LINEAR,
    BPAR_SDM_VOTES, // these two are Kanerva's and Jaeckel's
    BPAR_SDM_SIGNS,
} bpar_sdm_decoder;

// All zeros are the defaults. Options are not stored.
typedef struct {
    bpar_sdm_decoder decoder;
    bool guesses;     // give the best guess even where nothing is found
    bool skips_cache; // decode every reading anew
} bpar_sdm_options;

bool bpar_sdm_set_options(bpar_sdm *memory, const bpar_sdm_options *options, bpar_sdm_error *error);

// Moves the cells to a device, or back. Writes, reads and the decoders MESSAGE_PASSING and COSAMP
// then run there. If the device later fails or fills up, the memory can only be closed.
bool bpar_sdm_use_device(bpar_sdm *memory, bpar_device device, bpar_sdm_error *error);

// ---- Writing and reading ----

// Vector i has its ones at positions[starts[i]] up to, and without, positions[starts[i + 1]].
typedef struct {
    long count;
    const long *starts;
    const uint32_t *positions;
} bpar_sdm_vectors;

// Adds each value, `weights[i]` times, to the cells that its address activates, and stores how many
// those are in `active[i]`. Without `values` each address is its own value, and without `weights`
// all are 1. A value whose address activates no cell is not stored. If `active` is NULL, so that
// you would not know, the call writes the other values and then fails.
bool bpar_sdm_write_batch(bpar_sdm *memory, const bpar_sdm_vectors *addresses,
                          const bpar_sdm_vectors *values, const uint32_t *weights, long *active,
                          bpar_sdm_error *error);

typedef struct {
    bool is_found;    // the confidence is above a half
    float confidence; // from 0 to 1, that this is exactly a vector stored at the cue
    int ones;         // 0 if nothing is found
    long active;      // cells
} bpar_sdm_recall;

// Recall i has its positions, ascending, from positions[i * most_ones] on.
bool bpar_sdm_read_batch(bpar_sdm *memory, const bpar_sdm_vectors *cues, bpar_sdm_recall *recalls,
                         uint32_t *positions, bpar_sdm_error *error);

// Reads without decoding, into raw[i * sums] on. CS-SDM gives the mean of sum/count over the active
// cells that have been written, and the other designs the sums' totals. `active` may be NULL.
bool bpar_sdm_read_raw_batch(bpar_sdm *memory, const bpar_sdm_vectors *cues, float *raw,
                             long *active, bpar_sdm_error *error);

// The same three for one vector.
bool bpar_sdm_write(bpar_sdm *memory, const uint32_t *address, int address_ones,
                    const uint32_t *value, int value_ones, uint32_t weight, long *active,
                    bpar_sdm_error *error);
bool bpar_sdm_read(bpar_sdm *memory, const uint32_t *cue, int ones, bpar_sdm_recall *recall,
                   uint32_t *positions, bpar_sdm_error *error);
bool bpar_sdm_read_raw(bpar_sdm *memory, const uint32_t *cue, int ones, float *raw, long *active,
                       bpar_sdm_error *error);

#ifdef __cplusplus
}
#endif
