// One rank's knowledge of where the bytes of one allocation are valid. Free of MPI.
//
// Each byte has one owner, whose copy is valid, or is blank: zero on every rank. All ranks know
// all owners. Of other copies, a rank knows only those that it holds or has lent, so its state and
// its work are linear in the number of ranks. Every rank must be told of every write, and of every
// need that it may serve, in the same order.
#pragma once

#include "planner/region.h"
#include "planner/shape.h"

typedef struct {
    bpar_region owned; // by the peer
    bpar_region held;  // what this rank has a valid copy of, of the peer's
    bpar_region lent;  // what the peer has a valid copy of, of this rank's
} bpar_peer;

// Counted and copied on write, so that a cached plan can keep the states before and after it.
typedef struct {
    int references, rank, ranks;
    long fragments; // how many boxes are owned, or 0 if that has not been counted since a change
    bpar_shape shape;
    bpar_region common; // has been broadcast, and is valid everywhere
    bpar_peer peers[];
} bpar_coherence;

// A box of allocation number `slot` that goes to or comes from a peer.
typedef struct {
    int slot, peer;
    bool sends;
    bpar_box box;
} bpar_move;
typedef BPAR_VECTOR(bpar_move) bpar_moves;

// Rank 0 owns every address.
bpar_coherence *bpar_coherence_new(int rank, int ranks, const bpar_shape *shape);
bpar_coherence *bpar_coherence_keep(bpar_coherence *state);
// The state may be NULL.
void bpar_coherence_release(bpar_coherence *state);
// Returns *holder, after copying it if it has other holders. The calls that change a state need it.
bpar_coherence *bpar_coherence_edit(bpar_coherence **holder);
bool bpar_coherence_same(const bpar_coherence *a, const bpar_coherence *b);

// The new shape has all the old one's pitches.
void bpar_coherence_reshape(bpar_coherence *state, const bpar_shape *shape);
// States that rank 0 has never touched these bytes.
void bpar_coherence_blank(bpar_coherence *state, const bpar_box *box);

// Appends this rank's part in making `box` valid on `reader`.
void bpar_coherence_need(bpar_coherence *state, int reader, const bpar_box *box, int slot,
                         bpar_moves *moves);
// Appends the broadcasts that make `box` valid everywhere. The peer of each is its root.
void bpar_coherence_publish(bpar_coherence *state, const bpar_box *box, int slot,
                            bpar_moves *moves);
// Makes `writer` the owner of `box`, and every other copy stale.
void bpar_coherence_write(bpar_coherence *state, int writer, const bpar_box *box);
// Forgets small copies when there are many. Call it between exchanges, never within one.
void bpar_coherence_prune(bpar_coherence *state);

// Whether this rank's copy is valid, and whether it is the only valid one.
bool bpar_coherence_valid(const bpar_coherence *state, const bpar_box *box);
bool bpar_coherence_exclusive(const bpar_coherence *state, const bpar_box *box);

typedef struct {
    long from_host, from_workers;
} bpar_shortfall;

// On rank 0: the bytes of `box` that `reader` lacks, taking it to hold no copies from workers.
bpar_shortfall bpar_coherence_shortfall(const bpar_coherence *state, int reader,
                                        const bpar_box *box);
// The number of owned boxes.
long bpar_coherence_fragments(bpar_coherence *state);
// The hull of what workers own, which may be empty.
bpar_box bpar_coherence_abroad(const bpar_coherence *state);
