// One MPI message of an exchange, and the cheapest way to hand its pieces to MPI.
#pragma once

#include <bpar/transfer.h>

#include <mpi.h>
#include <stdbool.h>

typedef struct {
    int peer, shift;
    long part;                // its number among the messages of this peer's stream
    long first_piece, pieces; // in the exchange's list
    long bytes;
    // What MPI is given: the one run itself, a packed copy, or a derived datatype.
    void *buffer;
    int count;
    MPI_Datatype type;
    bool packed;
    bool owns_type;
} bpar_message;

// `pieces` is the exchange's whole list.
// The message may borrow the datatype of `previous`, if there is one, and must not outlast it.
void bpar_message_describe(bpar_message *message, const bpar_message *previous,
                           const bpar_piece *pieces);
void bpar_message_release(bpar_message *message);

// These do nothing unless the message is packed.
void bpar_message_pack(const bpar_message *message, const bpar_piece *pieces);
void bpar_message_unpack(const bpar_message *message, const bpar_piece *pieces);
