// The inner loops of the CPU back end. kernels.c is compiled once for each instruction set, and
// all of them give the same bits.
#pragma once

#include "sdm/decode/problem.h"
#include "sdm/model/evidence.h"

enum {
    MOST_QUERIES = 256, // in one scan
    SCAN_GROUP = 4,     // queries that share the work of Kanerva's scan
    SCAN_CLASSES = (1 << SCAN_GROUP) - 1,
    SCAN_STEP = 16, // planes that it adds at a time
    SUBSET_SLACK = 64,
};

typedef struct {
    uint32_t cell, query;
} Hit;

// One bit for each query.
typedef uint64_t QuerySet __attribute__((vector_size(MOST_QUERIES / 8)));

static inline int gray_code(int number)
{
    return number ^ number >> 1;
}

// A batch of addresses, laid out for a scan.
typedef struct {
    const Batch *addresses;
    // For Kanerva: each address's ones as the byte offsets of their planes, padded with that of the
    // plane of zeros to a multiple of SCAN_STEP. If they are grouped, a group has SCAN_CLASSES such
    // lists instead: list i has the positions where just the members in gray_code(i + 1) have a 1.
    Batch offsets;
    bool are_grouped;
    // For a lone address: with each offset, that of a later plane to prefetch. Else NULL.
    const uint32_t *ahead;
    // For Jaeckel: at 2 * position + bit, the addresses that have that bit there.
    QuerySet *having;
} Queries;

// Room that kernels overwrite.
typedef struct {
    uint64_t *sums[2]; // C(ones - 1, K - 1) + SUBSET_SLACK each, for the most ones of an address
    long *prefixes;    // one for each of those ones
    int64_t *wide;     // TIERS + 1 times the counters
    float *messages;   // 5 times the padded length and the counters
} Scratch;

typedef struct {
    const char *name;
    // Both return how many they stored.
    long (*match_subsets)(const Model *model, List address, const Scratch *scratch,
                          uint32_t *cells);
    long (*scan_tile)(const Model *model, const Queries *queries, long tile, Hit *hits);

    // Without weights all are 1. The first tier must have room for the active cells.
    void (*write)(Model *model, const Batch *active, const Batch *values, const uint32_t *weights,
                  const Scratch *scratch);
    void (*read)(const Model *model, const Batch *active, int totals, const Scratch *scratch,
                 int64_t *readings);

    void (*estimate)(const Geometry *geometry, const int64_t *reading, int totals,
                     float *estimates);
    int (*pass_messages)(const Problem *problem, const Scratch *scratch, uint32_t *positions);
    Guess (*weigh_guess)(const Geometry *geometry, const int64_t *reading, int totals,
                         List positions);

    // False unless each number fits in its word.
    bool (*narrow)(const int64_t *numbers, int count, uint32_t *words);
    // Adds numbers of `width` words, 1 or 2.
    void (*add_words)(const uint32_t *words, int width, int count, int64_t *sums);
    void (*make_raw)(const Geometry *geometry, const int64_t *reading, float *raw);
} Kernels;

extern const Kernels sdm_portable_kernels, sdm_avx2_kernels, sdm_avx512_kernels;

// The fastest set that this CPU runs, unless BPAR_SDM_KERNELS names a slower one.
const Kernels *sdm_kernels(void);
