// Copies between placements. Scatter and gather are copies from and to a placement on one rank.
#include "array/manifest.h"
#include "array/storage.h"
#include "base/fatal.h"

#include <string.h>

typedef struct {
    bpar_shipments *shipments;
    const bpar_local_block *block;
} overlap_search;

static void add_overlap(const bpar_box *box, int owner, void *context)
{
    const overlap_search *search = context;
    bpar_shipment shipment = {.peer = owner, .block = search->block, .box = *box};
    memcpy(shipment.label.parts[0], box->begin, sizeof box->begin);
    BPAR_PUSH(search->shipments, shipment);
}

static void find_overlaps(bpar_shipments *shipments, const bpar_distributed *own,
                          const bpar_distributed *other)
{
    BPAR_EACH (block, &own->blocks)
        bpar_visit_blocks(&other->layout.placement, &block->box, BPAR_ANY_RANK, add_overlap,
                          &(overlap_search){shipments, block});
}

static bool same_shape(const bpar_layout *a, const bpar_layout *b)
{
    return a->placement.dims == b->placement.dims && a->element_bytes == b->element_bytes &&
           memcmp(a->extent, b->extent, a->placement.dims * sizeof(long)) == 0;
}

void bpar_redistribute(bpar_distributed *to, const bpar_distributed *from)
{
    BPAR_REQUIRE(same_shape(&to->layout, &from->layout),
                 "%s: the arrays differ in their extents or elements", __func__);
    if (to == from)
        return;
    bpar_manifest manifest = {0};
    find_overlaps(&manifest.sends, from, to);
    find_overlaps(&manifest.receives, to, from);
    bpar_exchange *exchange = bpar_manifest_finish(&manifest);
    bpar_exchange_run(exchange);
    bpar_exchange_free(exchange);
}

static bpar_distributed *on_root(const char *function, const bpar_distributed *array, int root,
                                 void *whole)
{
    BPAR_REQUIRE(root >= 0 && root < bpar_ranks(), "%s: there is no rank %d in a job of %d",
                 function, root, bpar_ranks());
    return bpar_distributed_view(array, root, whole);
}

void bpar_scatter_array(bpar_distributed *array, int root, const void *whole)
{
    bpar_distributed *view = on_root(__func__, array, root, (void *)whole);
    bpar_redistribute(array, view);
    bpar_distributed_free(view);
}

void bpar_gather_array(const bpar_distributed *array, int root, void *whole)
{
    bpar_distributed *view = on_root(__func__, array, root, whole);
    bpar_redistribute(view, array);
    bpar_distributed_free(view);
}
