#include "array/storage.h"

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"

#include <stdint.h>

enum { CACHE_LINE = 64 };
static const long MOST_BYTES = 1L << 60;

static void check_size(const bpar_layout *layout)
{
    double bytes = (double)layout->element_bytes;
    for (int dim = 0; dim < layout->placement.dims; dim++) {
        BPAR_REQUIRE(layout->extent[dim] >= 0 && layout->halo[dim] >= 0,
                     "bpar_distributed_new: dimension %d has a negative extent or halo", dim);
        bytes *= (double)bpar_max(1, layout->extent[dim]) + 2 * (double)layout->halo[dim];
    }
    BPAR_REQUIRE(bytes >= 1, "bpar_distributed_new: an element must have at least one byte");
    BPAR_REQUIRE(bytes <= (double)MOST_BYTES, "bpar_distributed_new: %g bytes are over 2^60",
                 bytes);
}

static void check_layout(const bpar_layout *layout)
{
    const char *fault = bpar_placement_fault(&layout->placement);
    BPAR_REQUIRE(!fault, "bpar_distributed_new: the placement is invalid: %s", fault);
    BPAR_REQUIRE(layout->placement.ranks <= bpar_ranks(),
                 "bpar_distributed_new: the placement needs %d ranks, and the job has %d",
                 layout->placement.ranks, bpar_ranks());
    check_size(layout);
}

static long stored_width(const bpar_layout *layout, const bpar_box *box, int dim)
{
    return box->end[dim] - box->begin[dim] + 2 * layout->halo[dim];
}

static long stored_bytes(const bpar_layout *layout, const bpar_local_block *block)
{
    return stored_width(layout, &block->box, 0) * block->stride[0];
}

static void add_block(const bpar_box *box, int owner, void *context)
{
    (void)owner;
    bpar_distributed *array = context;
    bpar_local_block block = {.dims = array->layout.placement.dims, .box = *box};
    long stride = array->layout.element_bytes;
    for (int dim = block.dims - 1; dim >= 0; dim--) {
        block.stride[dim] = stride;
        stride *= stored_width(&array->layout, box, dim);
    }
    BPAR_PUSH(&array->blocks, block);
}

static bpar_distributed *without_memory(const bpar_layout *layout)
{
    bpar_distributed *array = BPAR_NEW(bpar_distributed, 1);
    array->layout = *layout;
    bpar_box all = bpar_box_of(layout->placement.dims, layout->extent);
    bpar_visit_blocks(&layout->placement, &all, bpar_rank(), add_block, array);
    return array;
}

static void lay_out(bpar_distributed *array, char *memory)
{
    BPAR_EACH (block, &array->blocks) {
        long halo_bytes = 0;
        for (int dim = 0; dim < block->dims; dim++)
            halo_bytes += array->layout.halo[dim] * block->stride[dim];
        block->data = memory + halo_bytes;
        memory += stored_bytes(&array->layout, block);
    }
}

bpar_distributed *bpar_distributed_new(const bpar_layout *layout)
{
    check_layout(layout);
    bpar_distributed *array = without_memory(layout);
    long bytes = 0;
    BPAR_EACH (block, &array->blocks)
        bytes = bpar_min(bytes + stored_bytes(layout, block), MOST_BYTES);
    // Aligned by hand, since only calloc leaves large memory untouched until it is used.
    array->memory = bpar_allocate(1, bytes + CACHE_LINE);
    lay_out(array, (char *)array->memory + -(uintptr_t)array->memory % CACHE_LINE);
    return array;
}

bpar_distributed *bpar_distributed_view(const bpar_distributed *model, int root, void *whole)
{
    int dims = model->layout.placement.dims;
    bpar_layout layout = {.placement = {.dims = dims, .ranks = bpar_ranks(), .first = root},
                          .element_bytes = model->layout.element_bytes};
    for (int dim = 0; dim < dims; dim++) {
        layout.placement.block[dim] = 1;
        layout.extent[dim] = model->layout.extent[dim];
    }
    bpar_distributed *view = without_memory(&layout);
    lay_out(view, whole);
    return view;
}

void bpar_distributed_free(bpar_distributed *array)
{
    if (!array)
        return;
    bpar_exchange_free(array->halos);
    BPAR_RELEASE(&array->blocks);
    free(array->memory);
    free(array);
}

const bpar_local_block *bpar_local_blocks(const bpar_distributed *array, long *count)
{
    *count = array->blocks.count;
    return array->blocks.items;
}

static int compare_index_with_block(const void *key, const void *item)
{
    const long *index = key;
    const bpar_local_block *block = item;
    for (int dim = 0; dim < block->dims; dim++)
        if (index[dim] < block->box.begin[dim] || index[dim] >= block->box.end[dim])
            return index[dim] < block->box.begin[dim] ? -1 : 1;
    return 0;
}

void *bpar_local_element(const bpar_distributed *array, const long *index)
{
    if (!array->blocks.count)
        return NULL;
    const bpar_local_block *block = bsearch(index, array->blocks.items, array->blocks.count,
                                            sizeof *block, compare_index_with_block);
    return block ? bpar_block_element(block, index) : NULL;
}

bpar_piece bpar_block_piece(const bpar_local_block *block, const bpar_box *box)
{
    bpar_piece piece = {.address = bpar_block_element(block, box->begin),
                        .bytes = block->stride[block->dims - 1],
                        .dims = block->dims};
    for (int dim = 0; dim < block->dims; dim++) {
        piece.count[dim] = box->end[dim] - box->begin[dim];
        piece.stride[dim] = block->stride[dim];
    }
    return piece;
}
