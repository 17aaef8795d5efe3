// Each rank's copy of the allocations that the workers know, by their identities.
#pragma once

#include "memory/pages.h"
#include "memory/rows.h"
#include "planner/coherence.h"
#include "transport/piece.h"

// What workers are told of an allocation. Compared and sent as bytes.
typedef struct {
    bpar_range range; // the addresses to reserve
    bpar_shape shape;
    bpar_row_form form;
    long huge; // whether huge pages would waste no memory
} bpar_outline;

typedef struct {
    bpar_outline outline;
    bpar_coherence *state; // NULL while no worker knows the allocation
    bpar_mirror mirror;    // on workers
    bpar_rows rows;        // a worker's own; on the host, borrowed from the table
} bpar_replica;

// The address is good until a greater identity is asked for.
bpar_replica *bpar_replica_of(int identity);

// Makes the replica. One that exists takes the outline's shape only.
void bpar_replica_define(int identity, const bpar_outline *outline);
void bpar_replica_drop(int identity);

// Appends where some of an allocation's bytes lie on this rank. The order is the same on all.
void bpar_replica_locate(const bpar_replica *replica, const bpar_strided *bytes,
                         bpar_piece_vector *pieces);
// The same for a box.
void bpar_replica_pieces(const bpar_replica *replica, const bpar_box *box,
                         bpar_piece_vector *pieces);
