// What a message costs in this job.
#include "transport/transport.h"

#include "base/allocate.h"
#include "transport/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_BYTES = 256 << 10, PROBES = 4 };

static bool spans_nodes(int last)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "", other[MPI_MAX_PROCESSOR_NAME] = "";
    int length, peer = last - bpar_world.rank;
    MPI_Get_processor_name(own, &length);
    MPI_Sendrecv(own, sizeof own, MPI_CHAR, peer, BPAR_TAG_DIRECT, other, sizeof other, MPI_CHAR,
                 peer, BPAR_TAG_DIRECT, bpar_world.communicator, MPI_STATUS_IGNORE);
    return strcmp(own, other) != 0;
}

static double least_seconds(int peer, char *buffer, int bytes)
{
    double least = INFINITY;
    for (int probe = 0; probe < PROBES; probe++) {
        double start = bpar_seconds();
        MPI_Sendrecv_replace(buffer, bytes, MPI_BYTE, peer, BPAR_TAG_DIRECT, peer, BPAR_TAG_DIRECT,
                             bpar_world.communicator, MPI_STATUS_IGNORE);
        MPI_Sendrecv_replace(buffer, bytes, MPI_BYTE, peer, BPAR_TAG_DIRECT, peer, BPAR_TAG_DIRECT,
                             bpar_world.communicator, MPI_STATUS_IGNORE);
        least = fmin(least, (bpar_seconds() - start) / 2);
    }
    return least;
}

bpar_link bpar_transport_link(void)
{
    int last = bpar_world.ranks - 1, peer = last - bpar_world.rank;
    if (!last || (bpar_world.rank != 0 && peer != 0) || !spans_nodes(last))
        return BPAR_SHARED_MEMORY;
    char *buffer = bpar_allocate(1, PROBE_BYTES);
    double latency = least_seconds(peer, buffer, 1);
    double per_byte = (least_seconds(peer, buffer, PROBE_BYTES) - latency) / PROBE_BYTES;
    free(buffer);
    return (bpar_link){fmax(latency, BPAR_SHARED_MEMORY.latency),
                       fmax(per_byte, BPAR_SHARED_MEMORY.seconds_per_byte)};
}

long bpar_transport_tell_node(long value)
{
    struct {
        long value;
        char node[MPI_MAX_PROCESSOR_NAME];
    } own = {value, ""}, first;
    int length;
    MPI_Get_processor_name(own.node, &length);
    first = own;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, bpar_world.communicator);
    return strcmp(own.node, first.node) == 0 ? first.value : 0;
}

void bpar_transport_progress(void)
{
    int arrived;
    MPI_Iprobe(MPI_ANY_SOURCE, BPAR_TAG_EXCHANGE, bpar_world.communicator, &arrived,
               MPI_STATUS_IGNORE);
}
