// What decides whether a cell is active, for one rank's cells, in flat arrays.
#pragma once

#include "sdm/model/geometry.h"

// A rank holds the cells from `first` on, and numbers them from 0.
typedef struct {
    long first, count;
} CellRange;

// The subsets of K positions p1 < .. < pK are numbered r = C(p1, 1) + .. + C(pK, K), and subset r
// is the mask of cell (multiplier * r + offset) mod masks, if there is such a cell. That is a
// permutation, and a sum with one term for each position, so a subset costs one addition.
//
// Terms are kept as fractions of `masks`, in units of 2^-64, which makes the modulus a wraparound.
// `origin` plus a subset's terms is below `span` exactly if the cell is in this rank's range, and
// times `masks` its upper 64 bits are the cell's number there.
typedef struct {
    uint64_t masks, multiplier, offset;
    uint64_t origin, span;
    uint64_t *terms; // [K][length]
} Subsets;

// One bit for each cell of a tile.
typedef struct {
    _Alignas(64) uint64_t words[TILE_CELLS / 64];
} Plane;

// Kanerva's addresses are stored across: plane p of a tile has bit p of its cells' addresses. Then
// come a plane of zeros, and WEIGHT_PLANES that spell out, lowest bit first, each address's number
// of zeros.
enum { WEIGHT_PLANES = 16, EXTRA_PLANES = 1 + WEIGHT_PLANES };

typedef struct {
    CellRange range;
    Subsets subsets;
    uint16_t *masks; // [cells][mask bits], each 2 * position + the bit required there
    Plane *planes;   // [tiles][length + EXTRA_PLANES]
} Selectors;

// Fills in only what the geometry's kind of activation uses.
void sdm_selectors_init(Selectors *selectors, const Geometry *geometry, CellRange range);
void sdm_selectors_clear(Selectors *selectors);
