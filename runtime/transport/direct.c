// Messages from one rank to another.
#include <bpar/transfer.h>

#include "base/fatal.h"
#include "base/integers.h"
#include "stats/counters.h"
#include "transport/lateness.h"
#include "transport/world.h"

void bpar_check_received(const MPI_Status *status, MPI_Datatype type, int count)
{
    int received;
    MPI_Get_count(status, type, &received);
    BPAR_REQUIRE(received == count, "rank %d sent fewer bytes than expected", status->MPI_SOURCE);
}

void bpar_send_tagged(int peer, int tag, const void *data, long bytes)
{
    for (long done = 0; done < bytes; done += bpar_world.message_limit) {
        int count = (int)bpar_min(bytes - done, bpar_world.message_limit);
        BPAR_DURING(BPAR_TRANSFERRING, "send");
        long start = bpar_tell_arrival((bpar_leg){peer, count}, BPAR_NO_LEG);
        MPI_Send((const char *)data + done, count, MPI_BYTE, peer, tag, bpar_world.communicator);
        bpar_note_lateness(start, (bpar_leg){peer, count}, BPAR_NO_LEG);
        bpar_count_message(count);
    }
}

void bpar_receive_tagged(int peer, int tag, void *data, long bytes)
{
    for (long done = 0; done < bytes; done += bpar_world.message_limit) {
        int count = (int)bpar_min(bytes - done, bpar_world.message_limit);
        MPI_Status status;
        BPAR_DURING(BPAR_TRANSFERRING, "receive");
        long start = bpar_tell_arrival(BPAR_NO_LEG, (bpar_leg){peer, count});
        MPI_Recv((char *)data + done, count, MPI_BYTE, peer, tag, bpar_world.communicator, &status);
        bpar_check_received(&status, MPI_BYTE, count);
        bpar_note_lateness(start, BPAR_NO_LEG, (bpar_leg){peer, count});
    }
}

static void check_pair(const char *function, int peer, long bytes)
{
    bpar_check_rank(function, peer);
    bpar_check_size(function, bytes);
    BPAR_REQUIRE(peer != bpar_world.rank, "%s: rank %d would wait for itself", function, peer);
}

void bpar_send(int peer, const void *data, long bytes)
{
    check_pair(__func__, peer, bytes);
    bpar_send_tagged(peer, BPAR_TAG_DIRECT, data, bytes);
}

void bpar_receive(int peer, void *data, long bytes)
{
    check_pair(__func__, peer, bytes);
    bpar_receive_tagged(peer, BPAR_TAG_DIRECT, data, bytes);
}
