// Halo updates. Being neighbours is symmetric, so one walk round each block finds both what it
// receives and what it sends.
#include "array/manifest.h"
#include "array/storage.h"
#include "base/integers.h"

#include <string.h>

typedef struct {
    const bpar_layout *layout;
    const bpar_local_block *block;
    // Periodic dimensions repeat the array. This is where the copy that is being searched starts.
    long image[BPAR_DIMS];
    bpar_manifest manifest;
} neighbour_search;

static bpar_box moved(const bpar_box *box, const long *by, long sign)
{
    bpar_box result;
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        result.begin[dim] = box->begin[dim] + sign * by[dim];
        result.end[dim] = box->end[dim] + sign * by[dim];
    }
    return result;
}

static bpar_box with_halo(const bpar_layout *layout, const bpar_box *box)
{
    bpar_box result = *box;
    for (int dim = 0; dim < layout->placement.dims; dim++) {
        result.begin[dim] -= layout->halo[dim];
        result.end[dim] += layout->halo[dim];
    }
    return result;
}

// `reader` is the part of the receiving block that has the source in reach. Two blocks can be
// neighbours in several images, so the label holds the image too, as the receiver sees it.
static bpar_label label_of(const bpar_box *source, const bpar_box *reader, const long *image,
                           long sign)
{
    bpar_label label;
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        label.parts[0][dim] = source->begin[dim];
        label.parts[1][dim] = reader->begin[dim];
        label.parts[2][dim] = sign * image[dim];
    }
    return label;
}

static void add_neighbour(const bpar_box *theirs, int owner, void *context)
{
    neighbour_search *search = context;
    const bpar_local_block *block = search->block;
    bpar_box halo = moved(theirs, search->image, 1);
    if (memcmp(&halo, &block->box, sizeof halo) == 0)
        return;
    bpar_box reach = with_halo(search->layout, &halo);
    bpar_box ours = bpar_box_intersect(block->dims, &block->box, &reach);
    BPAR_PUSH(&search->manifest.receives,
              (bpar_shipment){label_of(theirs, &ours, search->image, 1), owner, block, halo});
    BPAR_PUSH(&search->manifest.sends,
              (bpar_shipment){label_of(&ours, theirs, search->image, -1), owner, block, ours});
}

static void search_image(neighbour_search *search, const bpar_box *reach)
{
    int dims = search->block->dims;
    bpar_box all = bpar_box_of(dims, search->layout->extent);
    bpar_box in_image = moved(reach, search->image, -1);
    bpar_box region = bpar_box_intersect(dims, &all, &in_image);
    bpar_visit_blocks(&search->layout->placement, &region, BPAR_ANY_RANK, add_neighbour, search);
}

static void search_images(neighbour_search *search, const bpar_box *reach, int dim)
{
    if (dim == search->block->dims) {
        search_image(search, reach);
        return;
    }
    long extent = search->layout->extent[dim];
    bool periodic = search->layout->periodic[dim];
    long first = periodic ? bpar_floor_divide(reach->begin[dim], extent) * extent : 0;
    for (long start = first; start < (periodic ? reach->end[dim] : 1); start += extent) {
        search->image[dim] = start;
        search_images(search, reach, dim + 1);
    }
}

static bpar_exchange *halo_exchange(bpar_distributed *array)
{
    if (array->halos)
        return array->halos;
    neighbour_search search = {.layout = &array->layout};
    BPAR_EACH (block, &array->blocks) {
        bpar_box reach = with_halo(&array->layout, &block->box);
        search.block = block;
        search_images(&search, &reach, 0);
    }
    return array->halos = bpar_manifest_finish(&search.manifest);
}

void bpar_update_halos(bpar_distributed *array)
{
    bpar_exchange_run(halo_exchange(array));
}

void bpar_update_halos_begin(bpar_distributed *array)
{
    bpar_exchange_begin(halo_exchange(array));
}

void bpar_update_halos_end(bpar_distributed *array)
{
    bpar_exchange_end(halo_exchange(array));
}
