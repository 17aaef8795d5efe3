// What the transport's files share. Nothing outside transport/ includes this, or mpi.h.
#pragma once

#include <mpi.h>

typedef struct {
    MPI_Comm communicator;
    int rank, ranks;    // ranks is 0 while the transport is stopped
    long message_limit; // the most bytes in one MPI call
} bpar_world_state;

extern bpar_world_state bpar_world;

enum {
    BPAR_TAG_EXCHANGE,
    BPAR_TAG_DIRECT,
    BPAR_TAG_COMMAND,
    BPAR_TAG_COMBINE,
    BPAR_TAG_SENDER_CAME,
    BPAR_TAG_RECEIVER_CAME
};

// Both are fatal while the transport is stopped, or for a bad argument.
void bpar_check_rank(const char *function, int rank);
void bpar_check_size(const char *function, long size);

// Blocking, counted, and split at the message limit.
void bpar_send_tagged(int peer, int tag, const void *data, long bytes);
void bpar_receive_tagged(int peer, int tag, void *data, long bytes);

// Fatal unless all `count` items came. MPI itself reports a message that is too long.
void bpar_check_received(const MPI_Status *status, MPI_Datatype type, int count);
