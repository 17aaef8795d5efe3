// Exchanges, as cyclic transfers.
//
// Every rank takes its own shifts in one order that all share. That cannot deadlock: the peers of a
// rank that waits at the earliest shift have not passed it, and wait at no earlier one.
#include <bpar/transfer.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "stats/counters.h"
#include "transport/lateness.h"
#include "transport/route.h"
#include "transport/transport.h"
#include "transport/world.h"

// Sends in flight: enough for a block's neighbours on a plane, and to hide the latency of each
// behind the bytes of the others. More would only compete for the links.
enum { WINDOW = 8 };

// What one MPI_Sendrecv does. Either side may be missing.
typedef struct {
    const bpar_message *out, *in;
} transfer;

struct bpar_exchange {
    bpar_route out, in;
    bool planned, in_flight;
    BPAR_VECTOR(MPI_Request) requests; // the receives, then the sends
};

static void check_idle(const char *function, const bpar_exchange *exchange)
{
    BPAR_REQUIRE(!exchange->in_flight, "%s: the exchange has begun and not ended", function);
}

bpar_exchange *bpar_exchange_new(void)
{
    return BPAR_NEW(bpar_exchange, 1);
}

void bpar_exchange_free(bpar_exchange *exchange)
{
    if (!exchange)
        return;
    check_idle(__func__, exchange);
    bpar_route_release(&exchange->out);
    bpar_route_release(&exchange->in);
    BPAR_RELEASE(&exchange->requests);
    free(exchange);
}

void bpar_exchange_clear(bpar_exchange *exchange)
{
    check_idle(__func__, exchange);
    bpar_route_clear(&exchange->out);
    bpar_route_clear(&exchange->in);
}

static void admit(const char *function, bpar_exchange *exchange, int peer, const bpar_piece *piece)
{
    check_idle(function, exchange);
    bpar_check_rank(function, peer);
    bpar_check_size(function, piece->bytes);
    BPAR_REQUIRE(piece->dims >= 0 && piece->dims <= BPAR_PIECE_DIMS,
                 "%s: a piece has 0 to 4 dimensions, not %d", function, piece->dims);
    for (int dim = 0; dim < piece->dims; dim++)
        bpar_check_size(function, piece->count[dim]);
    exchange->planned = false;
}

static int wrapped(long rank)
{
    return (int)bpar_modulo(rank, bpar_world.ranks);
}

void bpar_exchange_send(bpar_exchange *exchange, int peer, const bpar_piece *piece)
{
    admit(__func__, exchange, peer, piece);
    bpar_route_add(&exchange->out, peer, wrapped(peer - bpar_world.rank), piece);
}

void bpar_exchange_receive(bpar_exchange *exchange, int peer, const bpar_piece *piece)
{
    admit(__func__, exchange, peer, piece);
    bpar_route_add(&exchange->in, peer, wrapped(bpar_world.rank - peer), piece);
}

static bool precedes(const bpar_message *a, const bpar_message *b)
{
    return a->shift != b->shift ? bpar_shift_precedes(a->shift, b->shift) : a->part < b->part;
}

static transfer next_transfer(const bpar_exchange *exchange, long sent, long received)
{
    const bpar_route *out = &exchange->out, *in = &exchange->in;
    transfer next = {sent < out->messages.count ? &out->messages.items[sent] : NULL,
                     received < in->messages.count ? &in->messages.items[received] : NULL};
    if (next.out && next.in && precedes(next.out, next.in))
        next.in = NULL;
    else if (next.out && next.in && precedes(next.in, next.out))
        next.out = NULL;
    return next;
}

static void count(const bpar_message *either, const bpar_message *out)
{
    if (either->shift == 0)
        return;
    bpar_counters.cyclic_transfers += either->part == 0;
    if (out) {
        bpar_count_message(out->bytes);
        bpar_counters.cyclic_bytes_sent += out->bytes;
    }
}

static void for_each_transfer(bpar_exchange *exchange, void (*make)(bpar_exchange *, transfer))
{
    if (!exchange->planned) {
        bpar_route_plan(&exchange->out);
        bpar_route_plan(&exchange->in);
        exchange->planned = true;
    }
    for (long sent = 0, received = 0;;) {
        transfer next = next_transfer(exchange, sent, received);
        if (!next.out && !next.in)
            return;
        if (next.out)
            bpar_message_pack(next.out, exchange->out.pieces.items);
        make(exchange, next);
        count(next.out ? next.out : next.in, next.out);
        sent += next.out != NULL;
        received += next.in != NULL;
    }
}

static bpar_leg leg_of(const bpar_message *message)
{
    return message ? (bpar_leg){message->peer, message->bytes} : BPAR_NO_LEG;
}

// Follows the call that completed the transfer. `status` is that of its receive.
static void finish(const bpar_exchange *exchange, transfer made, const MPI_Status *status,
                   long start)
{
    if (made.in)
        bpar_check_received(status, made.in->type, made.in->count);
    bpar_note_lateness(start, leg_of(made.out), leg_of(made.in));
    if (made.in)
        bpar_message_unpack(made.in, exchange->in.pieces.items);
}

static void send_and_receive(bpar_exchange *exchange, transfer next)
{
    const bpar_message nothing = {.peer = MPI_PROC_NULL, .type = MPI_BYTE};
    const bpar_message *out = next.out ? next.out : &nothing, *in = next.in ? next.in : &nothing;
    MPI_Status status;
    BPAR_DURING(BPAR_TRANSFERRING, "cyclic transfer");
    long start = bpar_tell_arrival(leg_of(next.out), leg_of(next.in));
    MPI_Sendrecv(out->buffer, out->count, out->type, out->peer, BPAR_TAG_EXCHANGE, in->buffer,
                 in->count, in->type, in->peer, BPAR_TAG_EXCHANGE, bpar_world.communicator,
                 &status);
    finish(exchange, next, &status, start);
}

void bpar_exchange_run(bpar_exchange *exchange)
{
    check_idle(__func__, exchange);
    BPAR_DURING(BPAR_TRANSFERRING, NULL);
    for_each_transfer(exchange, send_and_receive);
}

static MPI_Request *request_for(const bpar_exchange *exchange, transfer half)
{
    const bpar_route *out = &exchange->out, *in = &exchange->in;
    return exchange->requests.items + (half.in
                                           ? half.in - in->messages.items
                                           : in->messages.count + (half.out - out->messages.items));
}

static void post(bpar_exchange *exchange, transfer next)
{
    const bpar_message *out = next.out, *in = next.in;
    BPAR_RESERVE(&exchange->requests, exchange->in.messages.count + exchange->out.messages.count);
    bpar_tell_arrival(leg_of(out), leg_of(in));
    if (in)
        MPI_Irecv(in->buffer, in->count, in->type, in->peer, BPAR_TAG_EXCHANGE,
                  bpar_world.communicator, request_for(exchange, (transfer){.in = in}));
    if (out)
        MPI_Isend(out->buffer, out->count, out->type, out->peer, BPAR_TAG_EXCHANGE,
                  bpar_world.communicator, request_for(exchange, (transfer){.out = out}));
}

void bpar_exchange_begin(bpar_exchange *exchange)
{
    check_idle(__func__, exchange);
    BPAR_DURING(BPAR_TRANSFERRING, "begin exchange");
    for_each_transfer(exchange, post);
    exchange->in_flight = true;
}

static void complete(const bpar_exchange *exchange, transfer half)
{
    MPI_Status status;
    BPAR_DURING(BPAR_TRANSFERRING, "end exchange");
    long start = bpar_call_start();
    MPI_Wait(request_for(exchange, half), &status);
    finish(exchange, half, &status, start);
}

void bpar_exchange_end(bpar_exchange *exchange)
{
    BPAR_REQUIRE(exchange->in_flight, "%s: the exchange has not begun", __func__);
    BPAR_EACH (in, &exchange->in.messages)
        complete(exchange, (transfer){.in = in});
    BPAR_EACH (out, &exchange->out.messages)
        complete(exchange, (transfer){.out = out});
    exchange->in_flight = false;
}

static void post_receive(bpar_exchange *exchange, transfer next)
{
    post(exchange, (transfer){.in = next.in});
}

void bpar_exchange_stream(bpar_exchange *exchange)
{
    check_idle(__func__, exchange);
    BPAR_DURING(BPAR_TRANSFERRING, NULL);
    for_each_transfer(exchange, post_receive);
    const bpar_message *out = exchange->out.messages.items;
    for (long next = 0, done = 0; done < exchange->out.messages.count;)
        if (next < bpar_min(done + WINDOW, exchange->out.messages.count))
            post(exchange, (transfer){.out = &out[next++]});
        else
            complete(exchange, (transfer){.out = &out[done++]});
    BPAR_EACH (in, &exchange->in.messages)
        complete(exchange, (transfer){.in = in});
}

void bpar_cyclic_transfer(int shift, const void *sent, long sent_bytes, void *received,
                          long received_bytes)
{
    // Kept between calls, so that a transfer allocates nothing.
    static bpar_exchange exchange;
    bpar_check_size(__func__, bpar_min(sent_bytes, received_bytes));
    bpar_exchange_clear(&exchange);
    bpar_exchange_send(&exchange, wrapped((long)bpar_world.rank + shift),
                       &(bpar_piece){.address = (void *)sent, .bytes = sent_bytes});
    bpar_exchange_receive(&exchange, wrapped((long)bpar_world.rank - shift),
                          &(bpar_piece){.address = received, .bytes = received_bytes});
    bpar_exchange_run(&exchange);
}
