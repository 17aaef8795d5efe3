#include "transport/route.h"

#include "base/integers.h"
#include "transport/world.h"

void bpar_route_add(bpar_route *route, int peer, int shift, const bpar_piece *piece)
{
    if (bpar_piece_bytes(piece) > 0)
        BPAR_PUSH(&route->parcels, (bpar_parcel){peer, shift, route->parcels.count, *piece});
}

bool bpar_shift_precedes(int first, int second)
{
    int differing = first ^ second;
    return second & differing & -differing;
}

static int compare_parcels(const void *first, const void *second)
{
    const bpar_parcel *a = first, *b = second;
    return a->shift != b->shift ? (bpar_shift_precedes(a->shift, b->shift) ? -1 : 1)
                                : (a->order > b->order) - (a->order < b->order);
}

static void drop_messages(bpar_route *route)
{
    BPAR_EACH (message, &route->messages)
        bpar_message_release(message);
    route->messages.count = route->pieces.count = 0;
}

// Streams are cut at multiples of the message limit, where the two ends agree whatever their
// shapes.
static bpar_message *message_with_room(bpar_route *route, const bpar_parcel *parcel)
{
    long part = 0;
    if (route->messages.count && BPAR_LAST(&route->messages)->peer == parcel->peer) {
        bpar_message *last = BPAR_LAST(&route->messages);
        if (last->bytes < bpar_world.message_limit)
            return last;
        part = last->part + 1;
    }
    // An empty piece keeps the new message's first run from joining the last one's.
    BPAR_PUSH(&route->pieces, (bpar_piece){0});
    BPAR_PUSH(&route->messages, (bpar_message){.peer = parcel->peer,
                                               .shift = parcel->shift,
                                               .part = part,
                                               .first_piece = route->pieces.count});
    return BPAR_LAST(&route->messages);
}

static void load(bpar_route *route, const bpar_parcel *parcel)
{
    long bytes = bpar_piece_bytes(&parcel->piece);
    for (long done = 0; done < bytes;) {
        bpar_message *message = message_with_room(route, parcel);
        long taken = bpar_min(bytes - done, bpar_world.message_limit - message->bytes);
        bpar_piece_append_range(&route->pieces, &parcel->piece, done, done + taken);
        message->pieces = route->pieces.count - message->first_piece;
        message->bytes += taken;
        done += taken;
    }
}

void bpar_route_plan(bpar_route *route)
{
    drop_messages(route);
    if (route->parcels.count > 1)
        qsort(route->parcels.items, route->parcels.count, sizeof(bpar_parcel), compare_parcels);
    BPAR_EACH (parcel, &route->parcels)
        load(route, parcel);
    BPAR_EACH (message, &route->messages)
        bpar_message_describe(message, message > route->messages.items ? message - 1 : NULL,
                              route->pieces.items);
}

void bpar_route_clear(bpar_route *route)
{
    drop_messages(route);
    route->parcels.count = 0;
}

void bpar_route_release(bpar_route *route)
{
    drop_messages(route);
    BPAR_RELEASE(&route->parcels);
    BPAR_RELEASE(&route->pieces);
    BPAR_RELEASE(&route->messages);
}
