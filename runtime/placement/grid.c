// Chooses the shape of a grid of ranks, by trying every factorisation of their number.
#include <bpar/placement.h>

#include "base/fatal.h"
#include "base/integers.h"

#include <math.h>
#include <string.h>

typedef struct {
    int dims;
    const long *extent;
    int trial[BPAR_DIMS];
    int *best;
    double best_cost;
} grid_search;

// The largest block and the faces that it shares. Counting the block too keeps ranks from idling
// where a dimension has fewer elements than ranks.
static double cost(const grid_search *search)
{
    double volume = 1, faces = 0;
    for (int dim = 0; dim < search->dims; dim++) {
        int ranks = search->trial[dim];
        double width = (double)bpar_max(1, bpar_ceil_divide(search->extent[dim], ranks));
        volume *= width;
        faces += (double)bpar_min(ranks - 1, 2) / width;
    }
    return volume * (1 + faces);
}

// Ties go to the grid that cuts outer dimensions, whose faces are contiguous.
static void try_grids(grid_search *search, int dim, int ranks)
{
    if (dim == 0) {
        search->trial[0] = ranks;
        double trial_cost = cost(search);
        if (trial_cost < search->best_cost * (1 - 1e-12)) {
            search->best_cost = trial_cost;
            memcpy(search->best, search->trial, search->dims * sizeof(int));
        }
        return;
    }
    for (int factor = 1; factor <= ranks; factor++)
        if (ranks % factor == 0) {
            search->trial[dim] = factor;
            try_grids(search, dim - 1, ranks / factor);
        }
}

void bpar_choose_grid(int dims, const long *extent, int ranks, int *grid)
{
    BPAR_REQUIRE(dims >= 1 && dims <= BPAR_DIMS, "a grid has 1 to 4 dimensions, not %d", dims);
    BPAR_REQUIRE(ranks >= 1, "a grid cannot have %d ranks", ranks);
    grid_search search = {.dims = dims, .extent = extent, .best_cost = INFINITY};
    search.best = grid;
    try_grids(&search, dims - 1, ranks);
}
