// Commands from the host to the workers.
//
// A command travels as a head, which holds its length and as much of it as MPI sends without
// waiting for the receiver, and then the rest if there is any.
#include "transport/transport.h"

#include "base/integers.h"
#include "base/vector.h"
#include "stats/counters.h"
#include "transport/world.h"

#include <math.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

enum { LENGTH_BYTES = _Alignof(max_align_t), HEAD_BYTES = 4000 };

// A nap is a small part of the wait so far, which bounds what waking late costs the host.
static const double SPIN_SECONDS = 1e-3, NAP_FRACTION = 1.0 / 32, LONGEST_NAP_SECONDS = 1e-3;
// From here on, a rank has time for chores of a few milliseconds.
static const double IDLE_SECONDS = 2e-2;

// The length, and then the command.
static BPAR_VECTOR(char) envelope;

// A rank's parent is the rank without its lowest set bit. Its children add a lower bit each.
static long subtree_span(int rank)
{
    long span = 1;
    while (span < bpar_world.ranks && !(rank & span))
        span *= 2;
    return span;
}

static void pass_down(long total)
{
    int head = (int)bpar_min(total, HEAD_BYTES);
    for (long bit = subtree_span(bpar_world.rank) / 2; bit > 0; bit /= 2) {
        int child = bpar_world.rank + (int)bit;
        if (child >= bpar_world.ranks)
            continue;
        MPI_Send(envelope.items, head, MPI_BYTE, child, BPAR_TAG_COMMAND, bpar_world.communicator);
        bpar_count_message(head);
        bpar_send_tagged(child, BPAR_TAG_COMMAND, envelope.items + head, total - head);
    }
}

void bpar_command_send(const void *command, long bytes)
{
    if (bpar_world.ranks == 1)
        return;
    BPAR_RESERVE(&envelope, LENGTH_BYTES + bytes);
    memset(envelope.items, 0, LENGTH_BYTES);
    memcpy(envelope.items, &bytes, sizeof bytes);
    if (bytes)
        memcpy(envelope.items + LENGTH_BYTES, command, bytes);
    pass_down(LENGTH_BYTES + bytes);
}

static void nap(double waited)
{
    double seconds = fmin(waited * NAP_FRACTION, LONGEST_NAP_SECONDS);
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

// MPI_Wait would spin, and take cycles from a host that shares the core.
static void wait_gently(MPI_Request *request, bool (*chore)(void))
{
    double start = bpar_seconds();
    for (;;) {
        int done;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
        double waited = bpar_seconds() - start;
        if (waited > SPIN_SECONDS && !(chore && waited > IDLE_SECONDS && chore()))
            nap(waited);
    }
}

void *bpar_command_receive(long *bytes, bool (*chore)(void))
{
    int parent = bpar_world.rank & (bpar_world.rank - 1);
    MPI_Request request;
    BPAR_RESERVE(&envelope, HEAD_BYTES);
    MPI_Irecv(envelope.items, HEAD_BYTES, MPI_BYTE, parent, BPAR_TAG_COMMAND,
              bpar_world.communicator, &request);
    wait_gently(&request, chore);
    memcpy(bytes, envelope.items, sizeof *bytes);
    long total = LENGTH_BYTES + *bytes;
    BPAR_RESERVE(&envelope, total);
    bpar_receive_tagged(parent, BPAR_TAG_COMMAND, envelope.items + HEAD_BYTES, total - HEAD_BYTES);
    pass_down(total);
    return envelope.items + LENGTH_BYTES;
}
