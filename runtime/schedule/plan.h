// A plan: what one rank does for a chain, worked out without MPI from the schedule and from where
// the data is.
#pragma once

#include "planner/coherence.h"
#include "schedule/layout.h"

// A block of a step. In a relay, the result comes from one rank and goes on to another, and the
// host's first and last calls only pass it on: their blocks are empty.
typedef struct {
    int step, from, to;
    bpar_box block;
} bpar_call;

typedef enum {
    // These have moves.
    BPAR_EXCHANGE,
    BPAR_BEGIN_EXCHANGE, // the next BPAR_END_EXCHANGE completes it
    BPAR_END_EXCHANGE,
    BPAR_PUBLISH,  // every rank has the same list, and each peer is a root
    BPAR_POPULATE, // the pages are about to be written
    BPAR_CLEAR,
    BPAR_TALLY, // the boxes hold counts, to be added up on the host; each peer is their width
    // These have calls.
    BPAR_RUN,
    BPAR_RUN_MEANWHILE,     // as BPAR_RUN, while an exchange is in flight
    BPAR_RUN_EITHER_WAY,    // as BPAR_RUN, from whichever end the cache is likelier to hold
    BPAR_SWEEP,             // the calls of a batch, in tiles
    BPAR_RUN_BAND,          // a call for each step of a pivot batch, which may be empty
    BPAR_SWEEP_BESIDE_BAND, // as BPAR_SWEEP, with that band's pivots
    BPAR_PASS,              // a relay
    BPAR_FOLD, // every rank's calls, in order, whose parts the host folds into the result
} bpar_action_kind;

typedef struct {
    bpar_action_kind kind;
    long first, count;
} bpar_action;

typedef struct {
    BPAR_VECTOR(bpar_action) actions;
    bpar_moves moves;
    BPAR_VECTOR(bpar_call) calls;
    long iterations;   // this rank's share, without the overlap
    double operations; // likewise
} bpar_plan;

// Also brings `states`, which is by slot, to what holds after the chain. It is NULL for a chain
// that runs wholly on a host that has all the data.
bpar_plan bpar_plan_chain(const bpar_chain *chain, const bpar_schedule *schedule, int rank,
                          bpar_coherence *const *states);

// Appends the moves that give each part of `box` to the rank that the layout has it on. That
// heals the fragments that small steps leave.
void bpar_plan_settling(bpar_coherence *state, const bpar_layout *layout, const bpar_box *box,
                        bpar_moves *moves);

void bpar_plan_release(bpar_plan *plan);
