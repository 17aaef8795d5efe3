#include "array/manifest.h"

#include "array/storage.h"

// Numeric order follows memory, which lets neighbouring pieces join.
static int compare_labels(const void *first, const void *second)
{
    const bpar_label *a = &((const bpar_shipment *)first)->label;
    const bpar_label *b = &((const bpar_shipment *)second)->label;
    for (size_t part = 0; part < sizeof a->parts / sizeof *a->parts; part++)
        for (int dim = 0; dim < BPAR_DIMS; dim++)
            if (a->parts[part][dim] != b->parts[part][dim])
                return a->parts[part][dim] < b->parts[part][dim] ? -1 : 1;
    return 0;
}

static void ship(bpar_shipments *shipments, bpar_exchange *exchange,
                 void (*add)(bpar_exchange *, int, const bpar_piece *))
{
    if (shipments->count > 1)
        qsort(shipments->items, shipments->count, sizeof(bpar_shipment), compare_labels);
    BPAR_EACH (shipment, shipments) {
        bpar_piece piece = bpar_block_piece(shipment->block, &shipment->box);
        add(exchange, shipment->peer, &piece);
    }
    BPAR_RELEASE(shipments);
}

bpar_exchange *bpar_manifest_finish(bpar_manifest *manifest)
{
    bpar_exchange *exchange = bpar_exchange_new();
    ship(&manifest->sends, exchange, bpar_exchange_send);
    ship(&manifest->receives, exchange, bpar_exchange_receive);
    return exchange;
}
