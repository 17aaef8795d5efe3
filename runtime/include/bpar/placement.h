// Block-affine placements: which rank holds which element. Pure arithmetic, so nothing here is
// collective or needs bpar_init.
#pragma once

#define BPAR_DIMS 4
#define BPAR_ANY_RANK (-1)

// The indices begin[k] <= i < end[k] of each dimension k. Unused dimensions are ignored.
typedef struct {
    long begin[BPAR_DIMS], end[BPAR_DIMS];
} bpar_box;

// Element [i0]..[in] lives on rank
//
//     (floor((i0 + offset[0]) / block[0]) * step[0] + .. + first) mod ranks
//
// In the literature `block` is d, `step` is s and `first` is s0. Indices, offsets, steps and
// `first` may be negative; an index plus its offset must lie within +-2^62.
typedef struct {
    int dims, ranks;
    long block[BPAR_DIMS], step[BPAR_DIMS], offset[BPAR_DIMS];
    long first;
} bpar_placement;

// One block to a rank, on a row-major grid of grid[0] x .. x grid[dims - 1] ranks.
bpar_placement bpar_placement_blocks(int dims, const long *extent, const int *grid);
// Blocks of the given size, dealt out in turn along each dimension of that grid.
bpar_placement bpar_placement_cyclic(int dims, const long *block, const int *grid);
// Fills in the grid of `ranks` ranks whose blocks have the least surface.
void bpar_choose_grid(int dims, const long *extent, int ranks, int *grid);

// NULL if the placement is valid, or else what is wrong. The functions below need a valid one.
const char *bpar_placement_fault(const bpar_placement *placement);

int bpar_owner(const bpar_placement *placement, const long *index);

typedef void bpar_block_visitor(const bpar_box *block, int owner, void *context);

// Visits the blocks that `rank` owns, or all for BPAR_ANY_RANK, cut to `region`, in row-major
// order. A dimension whose step is 0 mod ranks is not cut. Other ranks' blocks are not scanned:
// the time is that of the blocks visited, plus at most one step for each row of blocks.
void bpar_visit_blocks(const bpar_placement *placement, const bpar_box *region, int rank,
                       bpar_block_visitor *visit, void *context);

// Stores the first `capacity` of those blocks, and returns how many there are in all.
long bpar_owned_blocks(const bpar_placement *placement, const bpar_box *region, int rank,
                       bpar_box *blocks, long capacity);

// The box from 0 up to `extent`.
bpar_box bpar_box_of(int dims, const long *extent);
bpar_box bpar_box_intersect(int dims, const bpar_box *a, const bpar_box *b);
// 0 for an empty box.
long bpar_box_elements(int dims, const bpar_box *box);
