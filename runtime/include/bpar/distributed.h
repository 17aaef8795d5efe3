// Arrays of which each rank stores only the blocks that it owns, and a halo round each.
#pragma once

#include <bpar/placement.h>

#include <stdbool.h>

// The same on every rank. The number of dimensions is the placement's, which may use fewer ranks
// than the job has.
typedef struct {
    bpar_placement placement;
    long element_bytes;
    long extent[BPAR_DIMS];
    long halo[BPAR_DIMS];     // elements on each side of a block; may be wider than a block
    bool periodic[BPAR_DIMS]; // whether halos wrap round the array's ends
} bpar_layout;

// One block and its halo, stored together in row-major order.
typedef struct {
    int dims;
    bpar_box box;           // what this rank owns, without the halo
    void *data;             // the element at box.begin
    long stride[BPAR_DIMS]; // in bytes
} bpar_local_block;

typedef struct bpar_distributed bpar_distributed;

// ---- Not collective ----

// All bytes start as zero.
bpar_distributed *bpar_distributed_new(const bpar_layout *layout);
void bpar_distributed_free(bpar_distributed *array);

// This rank's blocks, in row-major order. They live as long as the array.
const bpar_local_block *bpar_local_blocks(const bpar_distributed *array, long *count);
// NULL unless this rank owns the element. Searches the blocks, in logarithmic time.
void *bpar_local_element(const bpar_distributed *array, const long *index);

// The index is global, and lies in the block or its halo. Nothing is checked.
static inline void *bpar_block_element(const bpar_local_block *block, const long *index)
{
    long offset = 0;
    for (int dim = 0; dim < block->dims; dim++)
        offset += (index[dim] - block->box.begin[dim]) * block->stride[dim];
    return (char *)block->data + offset;
}

// ---- Collective ----

// `whole` is the array in row-major order, and is touched only on the root. Halos are left alone.
void bpar_scatter_array(bpar_distributed *array, int root, const void *whole);
void bpar_gather_array(const bpar_distributed *array, int root, void *whole);

// Copies between two arrays that have the same extents and elements. Halos are left alone.
void bpar_redistribute(bpar_distributed *to, const bpar_distributed *from);

// Fills every halo, corners too, from the owners. What lies beyond an end that is not periodic is
// left alone, so it can hold boundary values. The transfers are planned once.
void bpar_update_halos(bpar_distributed *array);
// The same in two halves. Between them, halos must not be touched, and elements within a halo's
// width of their block's faces must not be written.
void bpar_update_halos_begin(bpar_distributed *array);
void bpar_update_halos_end(bpar_distributed *array);
