// The work on one rank's cells, a batch at a time. A back end knows nothing of ranks or stores.
//
// It is made from a Model, whose flat arrays it may copy to a device. Each `write` or `read` acts
// on the cells of the last `activate`. Activations, counters and readings are exact integers, the
// same on every back end.
#pragma once

#include "sdm/model/evidence.h"
#include "sdm/model/model.h"

typedef struct {
    bpar_sdm_decoder decoder; // one of the design's own
    bool uses_cache;
    int totals; // in each reading
    History history;
} Decoding;

typedef struct Backend Backend;

struct Backend {
    int batch; // the most vectors in a call

    bool (*activate)(Backend *backend, const Batch *addresses, GError **error);
    // Each address's active cells, in any order. Valid until the next `activate`. NULL where
    // lending the cells is so dear that a store is better loaded all at once.
    bool (*active_cells)(Backend *backend, Batch *cells, GError **error);
    // Without weights all are 1. Counts each address's cells, unless `active` is NULL.
    bool (*write)(Backend *backend, const Batch *values, const uint32_t *weights, uint32_t *active,
                  GError **error);
    // Stores a reading with that many totals for each address.
    bool (*read)(Backend *backend, int totals, int64_t *readings, GError **error);
    // Takes readings that are summed over all ranks. Guess i has its positions from
    // positions[i * most_ones] on.
    bool (*decode)(Backend *backend, const Decoding *decoding, const Batch *cues,
                   const int64_t *readings, Guess *guesses, uint32_t *positions, GError **error);
    // Brings the model's cells up to date. The caller may read and change them until its next call.
    bool (*lend_cells)(Backend *backend, GError **error);
    void (*free)(Backend *backend);

    // A device that has all of a memory's cells keeps its readings, and takes these two in place of
    // `read` and all that follows it. Elsewhere they are NULL.
    bool (*read_raw)(Backend *backend, float *raw, long *active, GError **error);
    // Its guesses are complete, as in decode/completion.h.
    bool (*recall)(Backend *backend, const Decoding *decoding, const Batch *cues, Guess *guesses,
                   uint32_t *positions, GError **error);
};

// Borrows the model.
Backend *sdm_cpu_backend_new(Model *model);
// For that back end only, in place of `activate`: borrows any number of lists of cells.
void sdm_cpu_select(Backend *backend, const Batch *cells);
