#include "engine/moves.h"

#include <bpar/collective.h>
#include <bpar/job.h>

#include "base/allocate.h"
#include "engine/replica.h"
#include "memory/stock.h"
#include "stats/profile.h"
#include "transport/transport.h"

#include <stdint.h>
#include <string.h>

// An all-gather needs room for a second copy of everything.
enum { MOST_GATHERED_BYTES = 32 << 20 };

typedef struct {
    const bpar_move *first, *end;
    const int *identities;
} move_list;

// The result lasts until the next call.
static const bpar_piece_vector *pieces_of(const move_list *list, const bpar_move *move)
{
    static bpar_piece_vector pieces;
    pieces.count = 0;
    bpar_replica_pieces(bpar_replica_of(list->identities[move->slot]), &move->box, &pieces);
    return &pieces;
}

static long bytes_of(const bpar_move *move)
{
    return bpar_box_elements(BPAR_DIMS, &move->box);
}

static char *copy(const move_list *list, const bpar_move *move, char *buffer, bool packs)
{
    const bpar_piece_vector *pieces = pieces_of(list, move);
    BPAR_EACH (piece, pieces)
        buffer = packs ? bpar_piece_pack(piece, buffer) : bpar_piece_unpack(piece, buffer);
    return buffer;
}

// One call maps pages sooner than a fault for each. Only a piece that fills more than `least_part`
// of them is worth them all.
static void populate_piece(const bpar_piece *piece, double least_part)
{
    long span = piece->bytes;
    for (int dim = 0; dim < piece->dims; dim++)
        span += (piece->count[dim] - 1) * piece->stride[dim];
    bpar_range range = bpar_range_at(piece->address, span);
    if (span < BPAR_HUGE_PAGE || (double)span * least_part >= (double)bpar_piece_bytes(piece) ||
        bpar_pages_seem_mapped(range))
        return;
    bpar_stock_spend(&bpar_worker_stock, span);
    bpar_pages_populate(range);
}

// ---- Exchanges ----

static bpar_exchange *exchange;

static bpar_exchange *loaded(const move_list *list)
{
    if (!exchange)
        exchange = bpar_exchange_new();
    bpar_exchange_clear(exchange);
    for (const bpar_move *move = list->first; move < list->end; move++) {
        const bpar_piece_vector *pieces = pieces_of(list, move);
        BPAR_EACH (piece, pieces) {
            (move->sends ? bpar_exchange_send : bpar_exchange_receive)(exchange, move->peer, piece);
            if (!move->sends)
                populate_piece(piece, 0.875);
        }
    }
    return exchange;
}

static bool has_many_peers(const move_list *list)
{
    int first = list->first->peer, second = first;
    for (const bpar_move *move = list->first; move < list->end; move++) {
        second = second == first ? move->peer : second;
        if (move->peer != first && move->peer != second)
            return true;
    }
    return false;
}

// Taking many shifts in turn would add up their latencies, and pass each rank's delays on.
static void run_exchange(const move_list *list)
{
    (list->first < list->end && has_many_peers(list) ? bpar_exchange_stream
                                                     : bpar_exchange_run)(loaded(list));
}

// ---- Broadcasts ----

static void broadcast(const move_list *list, const bpar_move *move)
{
    bpar_piece_vector run = {0};
    const bpar_piece_vector *pieces = pieces_of(list, move);
    bpar_piece_append(&run, pieces->items);
    bool direct = pieces->count == 1 && run.items->dims == 0;
    char *buffer = direct ? run.items->address : bpar_reallocate(NULL, 1, bytes_of(move));
    if (!direct && move->sends)
        copy(list, move, buffer, true);
    bpar_broadcast(move->peer, buffer, bytes_of(move));
    if (!direct && !move->sends)
        copy(list, move, buffer, false);
    if (!direct)
        free(buffer);
    BPAR_RELEASE(&run);
}

static void gather_everywhere(const move_list *list, long bytes_each)
{
    char *all = bpar_reallocate(NULL, bpar_ranks(), bytes_each);
    char *own = bpar_allocate(1, bytes_each), *next = own;
    for (const bpar_move *move = list->first; move < list->end; move++)
        if (move->sends)
            next = copy(list, move, next, true);
    bpar_all_gather(own, bytes_each, all);
    long *taken = BPAR_NEW(long, bpar_ranks());
    for (const bpar_move *move = list->first; move < list->end; move++) {
        if (!move->sends)
            copy(list, move, all + move->peer * bytes_each + taken[move->peer], false);
        taken[move->peer] += bytes_of(move);
    }
    free(taken);
    free(own);
    free(all);
}

// Parts of much the same size from most ranks make an all-gather.
static void publish(const move_list *list)
{
    long *bytes = BPAR_NEW(long, bpar_ranks()), most = 0, total = 0;
    for (const bpar_move *move = list->first; move < list->end; move++) {
        most = bpar_max(most, bytes[move->peer] += bytes_of(move));
        total += bytes_of(move);
    }
    free(bytes);
    if (most * bpar_ranks() <= bpar_min(3 * total, MOST_GATHERED_BYTES)) {
        gather_everywhere(list, most);
        return;
    }
    for (const bpar_move *move = list->first; move < list->end; move++)
        broadcast(list, move);
}

// ---- Counts ----

#define ADD_AS(type)                                                                               \
    for (long i = 0; i < bytes_of(move) / (long)sizeof(type); i++)                                 \
    ((type *)total)[i] += ((const type *)part)[i]

static void add_counts(void *total, const void *part, void *context)
{
    const bpar_move *move = context;
    if (move->peer == 1)
        ADD_AS(uint8_t);
    else if (move->peer == 2)
        ADD_AS(uint16_t);
    else if (move->peer == 4)
        ADD_AS(uint32_t);
    else
        ADD_AS(uint64_t);
}

static void tally(const move_list *list, const bpar_move *move)
{
    char *counts = bpar_reallocate(NULL, 1, bytes_of(move));
    copy(list, move, counts, true);
    bpar_all_combine(counts, bytes_of(move), add_counts, (void *)move);
    if (bpar_rank() == 0)
        copy(list, move, counts, false);
    free(counts);
}

static void clear(const move_list *list, const bpar_move *move)
{
    char *zeros = bpar_allocate(1, bytes_of(move));
    copy(list, move, zeros, false);
    free(zeros);
}

static void populate(const move_list *list, const bpar_move *move)
{
    const bpar_piece_vector *pieces = pieces_of(list, move);
    BPAR_EACH (piece, pieces)
        populate_piece(piece, 0.5);
}

void bpar_make_moves(bpar_action_kind kind, const bpar_move *moves, long count,
                     const int *identities)
{
    move_list list = {moves, moves + count, identities};
    // A kernel would otherwise take the page faults itself.
    BPAR_DURING(kind == BPAR_POPULATE ? BPAR_COMPUTING : BPAR_TRANSFERRING,
                kind == BPAR_POPULATE ? "map pages" : NULL);
    if (kind == BPAR_EXCHANGE)
        run_exchange(&list);
    else if (kind == BPAR_BEGIN_EXCHANGE)
        bpar_exchange_begin(loaded(&list));
    else if (kind == BPAR_END_EXCHANGE)
        bpar_exchange_end(exchange);
    else if (kind == BPAR_PUBLISH)
        publish(&list);
    else
        for (const bpar_move *move = moves; move < list.end; move++)
            (kind == BPAR_TALLY ? tally : kind == BPAR_CLEAR ? clear : populate)(&list, move);
}
