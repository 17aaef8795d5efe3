#include "sdm/memory/dealing.h"

#include <bpar/bpar.h>

#include <string.h>

void sdm_dealer_init(Dealer *dealer, const Group *group)
{
    Slice *slices = ZEROED_NEW(Slice, 3 * group->size);
    *dealer = (Dealer){*group,
                       .homes = slices,
                       .out = slices + group->size,
                       .in = slices + 2 * group->size,
                       .lengths = ARRAY_NEW(uint32_t),
                       .exchange = bpar_exchange_new()};
}

void sdm_dealer_clear(Dealer *dealer)
{
    g_free(dealer->homes);
    g_array_unref(dealer->lengths);
    bpar_exchange_free(dealer->exchange);
}

static void add_home(Dealer *dealer, int rank, int count)
{
    int first = rank > 0 ? dealer->count : 0;
    dealer->homes[rank] = (Slice){first, count};
    dealer->count = first + count;
    if (rank == dealer->group.rank)
        dealer->own = dealer->homes[rank];
}

void sdm_dealer_divide(Dealer *dealer, int count)
{
    int ranks = dealer->group.size;
    for (int rank = 0; rank < ranks; rank++)
        add_home(dealer, rank, count / ranks + (rank < count % ranks));
}

void sdm_dealer_recount(Dealer *dealer, int own)
{
    g_autofree uint64_t *counts = sdm_group_collect(&dealer->group, own);
    for (int rank = 0; rank < dealer->group.size; rank++)
        add_home(dealer, rank, (int)counts[rank]);
}

// ---- Transfers ----

// The words that a slice of lists has, or without `starts` one word for each list.
static bpar_piece piece_of(const uint32_t *words, const uint32_t *starts, Slice slice)
{
    long first = starts ? (long)starts[slice.first] : slice.first;
    long end = starts ? (long)starts[slice.first + slice.count] : slice.first + slice.count;
    return (bpar_piece){.address = (void *)(words + first),
                        .bytes = (end - first) * (long)sizeof *words};
}

static void run_exchange(Dealer *dealer)
{
    if (dealer->group.size == 1)
        return;
    bpar_exchange_begin(dealer->exchange);
    bpar_exchange_end(dealer->exchange);
    bpar_exchange_clear(dealer->exchange);
}

static void move_words(Dealer *dealer, const Batch *sent, const Batch *received)
{
    for (int rank = 0; rank < dealer->group.size; rank++) {
        bpar_piece out = piece_of(sent->items, sent->starts, dealer->out[rank]);
        bpar_piece in = piece_of(received->items, received->starts, dealer->in[rank]);
        if (rank == dealer->group.rank) {
            memcpy(in.address, out.address, out.bytes);
            continue;
        }
        bpar_exchange_send(dealer->exchange, rank, &out);
        bpar_exchange_receive(dealer->exchange, rank, &in);
    }
    run_exchange(dealer);
}

// Sends the slices `out` of the lists, and makes `count` lists of the slices `in`.
static void move_lists(Dealer *dealer, const Batch *sent, int count, Lists *received)
{
    uint32_t *lengths = ARRAY_ITEMS(g_array_set_size(dealer->lengths, sent->count + 1), uint32_t);
    for (int i = 0, end = sent->count; i < end; i++)
        lengths[i] = sent->starts[i + 1] - sent->starts[i];
    uint32_t *starts = lists_resize(received, count);
    move_words(dealer, &(Batch){.items = lengths}, &(Batch){.items = starts + 1});
    long items = 0;
    for (int i = 1; i <= count; i++)
        starts[i] = (uint32_t)(items += starts[i]);
    if (items > INT32_MAX)
        bpar_fatal("a batch sends a rank more than %d numbers", INT32_MAX);
    move_words(dealer, sent, &(Batch){count, starts, lists_reserve(received, items)});
}

void sdm_dealer_scatter(Dealer *dealer, const Batch *whole, Lists *own)
{
    for (int rank = 0; rank < dealer->group.size; rank++) {
        dealer->out[rank] = dealer->group.rank == 0 ? dealer->homes[rank] : (Slice){0};
        dealer->in[rank] = (Slice){0, rank == 0 ? dealer->own.count : 0};
    }
    move_lists(dealer, whole, dealer->own.count, own);
}

void sdm_dealer_ask(Dealer *dealer, const Batch *sent, Lists *whole)
{
    int own = dealer->own.count;
    for (int rank = 0; rank < dealer->group.size; rank++) {
        dealer->out[rank] = (Slice){sent->count > own ? rank * own : 0, own};
        dealer->in[rank] = dealer->homes[rank];
    }
    move_lists(dealer, sent, dealer->count, whole);
}

void sdm_dealer_reply(Dealer *dealer, const Batch *whole, Lists *received)
{
    int own = dealer->own.count;
    for (int rank = 0; rank < dealer->group.size; rank++) {
        dealer->out[rank] = dealer->homes[rank];
        dealer->in[rank] = (Slice){rank * own, own};
    }
    move_lists(dealer, whole, dealer->group.size * own, received);
}

void sdm_dealer_gather(Dealer *dealer, void *items, size_t item_bytes)
{
    for (int rank = 1; rank < dealer->group.size; rank++) {
        Slice home = dealer->homes[rank];
        bpar_piece piece = {.address = items, .bytes = (long)(home.count * item_bytes)};
        if (dealer->group.rank == rank)
            bpar_exchange_send(dealer->exchange, 0, &piece);
        if (dealer->group.rank > 0)
            continue;
        piece.address = (char *)items + home.first * item_bytes;
        bpar_exchange_receive(dealer->exchange, rank, &piece);
    }
    run_exchange(dealer);
}
