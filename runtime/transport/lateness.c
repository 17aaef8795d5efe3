#include "transport/lateness.h"

#include "base/integers.h"
#include "transport/world.h"

#include <limits.h>

// From here on MPI waits for the receiver anyway, so hearing from it delays nobody.
enum { LONG_BYTES = 64 << 10 };

static bool is_long(bpar_leg leg)
{
    return leg.bytes >= LONG_BYTES;
}

static void tell(bpar_leg leg, int tag, long time)
{
    if (is_long(leg) && leg.peer != bpar_world.rank)
        MPI_Send(&time, 1, MPI_LONG, leg.peer, tag, bpar_world.communicator);
}

static long hear(bpar_leg leg, int tag)
{
    long time = 0;
    if (is_long(leg) && leg.peer != bpar_world.rank)
        MPI_Recv(&time, 1, MPI_LONG, leg.peer, tag, bpar_world.communicator, MPI_STATUS_IGNORE);
    return time;
}

static void note_wait(long start, long last_arrival)
{
    bpar_profile_waited(bpar_max(0, bpar_min(last_arrival, bpar_profile_now()) - start));
}

long bpar_tell_arrival(bpar_leg out, bpar_leg in)
{
    if (!bpar_profiling)
        return 0;
    long now = bpar_profile_now();
    tell(out, BPAR_TAG_SENDER_CAME, now);
    tell(in, BPAR_TAG_RECEIVER_CAME, now);
    return now;
}

long bpar_call_start(void)
{
    return bpar_profiling ? bpar_profile_now() : 0;
}

void bpar_note_lateness(long start, bpar_leg out, bpar_leg in)
{
    if (!bpar_profiling)
        return;
    if (out.bytes)
        bpar_profile_note("\"to\":%d,\"sent\":%ld", out.peer, out.bytes);
    if (in.bytes)
        bpar_profile_note("\"from\":%d,\"received\":%ld", in.peer, in.bytes);
    long receiver = hear(out, BPAR_TAG_RECEIVER_CAME), sender = hear(in, BPAR_TAG_SENDER_CAME);
    note_wait(start, is_long(out) || is_long(in) ? bpar_max(receiver, sender) : LONG_MAX);
}

void bpar_note_collective_lateness(long start, long bytes)
{
    if (!bpar_profiling)
        return;
    bpar_profile_note("\"bytes\":%ld", bytes);
    long last = LONG_MAX;
    if (bytes >= LONG_BYTES)
        MPI_Allreduce(&start, &last, 1, MPI_LONG, MPI_MAX, bpar_world.communicator);
    note_wait(start, last);
}
