// What the host tells the kernels in kernels/. Both sides compile this.
#pragma once

#include <stdint.h>

#ifdef LACKS_DOUBLE
#error "the memories need a device with double precision"
#endif

enum {
    WIDE_LANES = 256,  // in a group of the scans
    NARROW_LANES = 64, // in a group that works on one address, cell or cue
    LANE_CELLS = 64,   // of Kanerva's scan
};

// The memory's part is as in Geometry and Subsets. A *query* is an address or a cue of the batch.
typedef struct {
    uint64_t seed, masks, origin, span;
    int32_t length, padded_length, counters, sums, first_tier, is_compressed;
    int32_t cells, mask_bits, radius;

    int32_t queries;
    int32_t parts;    // groups that share one query's work
    int32_t bundle;   // queries that share a group of Kanerva's scan
    int32_t binomial; // the length of a row of the binomial coefficients
    int32_t totals;
} SdmShape;

// A query's visit to one of its active cells, as a write leaves it.
typedef struct {
    uint32_t query;
    uint32_t earlier; // 1 + the index of another visit to the cell, or 0
    // The cell's last visit does the work of all. In the others new_slot is 0.
    uint32_t old_slot, new_slot;
} Visit;

// Group g decodes cue first + g, in words g * workspace on.
typedef struct {
    SdmShape memory;
    int32_t first, workspace, most_ones, usual_ones;
    int32_t fewest_written, most_written; // ones of the values
    int32_t has_hint;
    float least_closeness;
} DecoderShape;

// ---- The words of the decoders' workspaces ----

static inline int64_t passing_words(int64_t padded_length, int64_t counters)
{
    return 7 * (padded_length + counters);
}

static inline int widest_support(int ones, int rows, int length)
{
    int most = rows < length ? rows : length;
    return 3 * ones < most ? 3 * ones : most;
}

static inline int64_t pursuit_words(int64_t length, int64_t counters, int64_t widest)
{
    return 2 * (length + counters) + widest * (widest + 5);
}
