// A memory's parameters, and all the sizes that follow from them.
#pragma once

#include "common/error.h"

#include <bpar/sdm.h>

enum {
    // A cell has CHECKS counters that sum the vectors' signatures, then the count of writes, then
    // the design's own sums, then zeros up to a multiple of LANES.
    CHECKS = 63,
    COUNT = CHECKS,
    FIRST_SUM = COUNT + 1,
    LANES = 32,

    TILE_CELLS = 512, // a rank's cells start at a multiple of this
    MOST_MASK_BITS = 32,
    MOST_SUBSET_BITS = 8,
};

typedef enum {
    ACTIVATE_SUBSETS, // cells are subsets of an address's ones, found without a scan
    ACTIVATE_MASKS,   // a scan for Jaeckel's masks of zeros and ones
    ACTIVATE_RADIUS,  // a scan for Kanerva's addresses
} Activation;

typedef struct {
    bpar_sdm_parameters parameters;
    Activation activation;
    bool is_compressed, is_sparse;
    int length, padded_length; // the second is a multiple of 4 * LANES
    int sums, counters;        // of a cell; the second includes checks, count and padding
    int first_tier;            // counters start 1 << first_tier bytes wide
    int most_ones;             // of a value
    int fewest_address_ones, most_address_ones;
    double active_cells; // expected
} Geometry;

// Fills in the defaults, and refuses parameters that make no memory.
bool sdm_geometry_init(Geometry *geometry, const bpar_sdm_parameters *parameters, GError **error);

// Once every cell has been written, and none widened.
double sdm_cell_bytes(const Geometry *geometry);
// Of the addresses or masks that a scan goes through.
double sdm_scan_bytes(const Geometry *geometry);

// As in bpar_sdm_facts.
long sdm_capacity(const Geometry *geometry, bool has_other_values);

// The binomial coefficient, as a double. It is exact below 2^53 / k.
double sdm_choose(int n, int k);
