// Batches go by synchronous sends, and no receive is posted ahead. So a batch stays in flight until
// its peer asks for more, and a limit on batches in flight holds a fast sender back.
#include <bpar/mailbox.h>
#include <bpar/termination.h>

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "base/vector.h"
#include "stats/counters.h"
#include "stats/profile.h"
#include "transport/world.h"

#include <sched.h>
#include <stdalign.h>
#include <string.h>

enum { BATCH_BYTES = 16 << 10, MOST_ITEM_BYTES = 1 << 20, MOST_IN_FLIGHT = 32 };

typedef struct batch {
    struct batch *next;
    long bytes;
    alignas(max_align_t) char items[];
} batch;

typedef struct {
    batch *filling;
    bool listed; // in `unflushed`
} outbox;

struct bpar_mailbox {
    MPI_Comm communicator;
    long item_bytes, batch_bytes;
    // The tag, 0 and 1 in turn. A rank may start a phase before its peer has seen the last one end.
    int phase;
    outbox *outboxes;
    BPAR_VECTOR(int) unflushed;
    MPI_Request requests[MOST_IN_FLIGHT];
    batch *in_flight[MOST_IN_FLIGHT];
    int flying;             // the first so many of both are in use
    batch *oldest, *newest; // arrived, and not yet handed over
    batch *lent, *spares;
    long posted, delivered; // items
    bpar_termination *termination;
};

static batch *empty_batch(bpar_mailbox *mailbox)
{
    batch *spare = mailbox->spares;
    if (spare)
        mailbox->spares = spare->next;
    else
        spare = bpar_reallocate(NULL, 1, sizeof(batch) + mailbox->batch_bytes);
    *spare = (batch){0};
    return spare;
}

static void recycle(bpar_mailbox *mailbox, batch *used)
{
    used->next = mailbox->spares;
    mailbox->spares = used;
}

static void set_aside(bpar_mailbox *mailbox, batch *arrived)
{
    *(mailbox->oldest ? &mailbox->newest->next : &mailbox->oldest) = arrived;
    mailbox->newest = arrived;
}

static bool receive(bpar_mailbox *mailbox)
{
    int found, bytes;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, mailbox->phase, mailbox->communicator, &found, &status);
    if (!found)
        return false;
    BPAR_DURING(BPAR_TRANSFERRING, "mailbox receive");
    batch *arrived = empty_batch(mailbox);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    MPI_Recv(arrived->items, (int)mailbox->batch_bytes, MPI_BYTE, status.MPI_SOURCE, mailbox->phase,
             mailbox->communicator, MPI_STATUS_IGNORE);
    bpar_profile_note("\"from\":%d,\"received\":%d", status.MPI_SOURCE, bytes);
    arrived->bytes = bytes;
    set_aside(mailbox, arrived);
    return true;
}

static void retire(bpar_mailbox *mailbox, int slot)
{
    recycle(mailbox, mailbox->in_flight[slot]);
    mailbox->flying--;
    mailbox->in_flight[slot] = mailbox->in_flight[mailbox->flying];
    mailbox->requests[slot] = mailbox->requests[mailbox->flying];
}

static bool may_send(bpar_mailbox *mailbox)
{
    int slot, taken = true;
    while (taken && mailbox->flying) {
        MPI_Testany(mailbox->flying, mailbox->requests, &slot, &taken, MPI_STATUS_IGNORE);
        if (taken)
            retire(mailbox, slot);
    }
    return mailbox->flying < MOST_IN_FLIGHT;
}

static void dispatch(bpar_mailbox *mailbox, int peer)
{
    batch *sent = mailbox->outboxes[peer].filling;
    mailbox->outboxes[peer].filling = NULL;
    if (peer == bpar_world.rank) {
        set_aside(mailbox, sent);
        return;
    }
    BPAR_DURING(BPAR_TRANSFERRING, "mailbox send");
    bpar_profile_note("\"to\":%d,\"sent\":%ld", peer, sent->bytes);
    mailbox->in_flight[mailbox->flying] = sent;
    MPI_Issend(sent->items, (int)sent->bytes, MPI_BYTE, peer, mailbox->phase, mailbox->communicator,
               &mailbox->requests[mailbox->flying++]);
    bpar_count_message(sent->bytes);
}

bpar_mailbox *bpar_mailbox_new(long item_bytes)
{
    bpar_check_rank(__func__, 0);
    BPAR_REQUIRE(item_bytes >= 1 && item_bytes <= MOST_ITEM_BYTES,
                 "%s: an item has 1 byte to 1 MiB, not %ld bytes", __func__, item_bytes);
    bpar_mailbox *mailbox = BPAR_NEW(bpar_mailbox, 1);
    MPI_Comm_dup(bpar_world.communicator, &mailbox->communicator);
    mailbox->item_bytes = item_bytes;
    mailbox->batch_bytes = bpar_max(1, BATCH_BYTES / item_bytes) * item_bytes;
    mailbox->outboxes = BPAR_NEW(outbox, bpar_world.ranks);
    mailbox->termination = bpar_termination_new();
    return mailbox;
}

void bpar_mailbox_free(bpar_mailbox *mailbox)
{
    BPAR_REQUIRE(!mailbox->unflushed.count && !mailbox->oldest && !mailbox->lent,
                 "%s: the phase has not ended", __func__);
    while (mailbox->flying) {
        MPI_Wait(&mailbox->requests[0], MPI_STATUS_IGNORE);
        retire(mailbox, 0);
    }
    while (mailbox->spares)
        free(empty_batch(mailbox));
    bpar_termination_free(mailbox->termination);
    MPI_Comm_free(&mailbox->communicator);
    BPAR_RELEASE(&mailbox->unflushed);
    free(mailbox->outboxes);
    free(mailbox);
}

static void start_batch(bpar_mailbox *mailbox, int peer)
{
    outbox *box = &mailbox->outboxes[peer];
    box->filling = empty_batch(mailbox);
    if (!box->listed)
        BPAR_PUSH(&mailbox->unflushed, peer);
    box->listed = true;
}

static void wait_for_room(bpar_mailbox *mailbox)
{
    BPAR_DURING(BPAR_WAITING, "mailbox full");
    while (!may_send(mailbox))
        if (!receive(mailbox))
            sched_yield();
}

void bpar_mailbox_post(bpar_mailbox *mailbox, int peer, const void *item)
{
    if (peer < 0 || peer >= bpar_world.ranks)
        bpar_check_rank(__func__, peer);
    if (!mailbox->outboxes[peer].filling)
        start_batch(mailbox, peer);
    batch *filling = mailbox->outboxes[peer].filling;
    memcpy(filling->items + filling->bytes, item, mailbox->item_bytes);
    filling->bytes += mailbox->item_bytes;
    mailbox->posted++;
    if (filling->bytes < mailbox->batch_bytes)
        return;
    if (!may_send(mailbox))
        wait_for_room(mailbox);
    dispatch(mailbox, peer);
}

void bpar_mailbox_flush(bpar_mailbox *mailbox)
{
    while (mailbox->unflushed.count) {
        int peer = *BPAR_LAST(&mailbox->unflushed);
        if (mailbox->outboxes[peer].filling) {
            if (!may_send(mailbox))
                return;
            dispatch(mailbox, peer);
        }
        mailbox->outboxes[peer].listed = false;
        mailbox->unflushed.count--;
    }
}

const void *bpar_mailbox_poll(bpar_mailbox *mailbox, long *count)
{
    if (mailbox->lent)
        recycle(mailbox, mailbox->lent);
    mailbox->lent = NULL;
    *count = 0;
    if (!mailbox->oldest && !receive(mailbox))
        return NULL;
    mailbox->lent = mailbox->oldest;
    mailbox->oldest = mailbox->lent->next;
    *count = mailbox->lent->bytes / mailbox->item_bytes;
    mailbox->delivered += *count;
    return mailbox->lent->items;
}

const void *bpar_mailbox_wait(bpar_mailbox *mailbox, long *count)
{
    BPAR_DURING(BPAR_WAITING, "mailbox wait");
    for (;; sched_yield()) {
        bpar_mailbox_flush(mailbox);
        const void *items = bpar_mailbox_poll(mailbox, count);
        if (items)
            return items;
        if (bpar_termination_test(mailbox->termination, mailbox->posted, mailbox->delivered))
            break;
    }
    mailbox->phase = !mailbox->phase;
    return NULL;
}
