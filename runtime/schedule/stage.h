// A stage: blocks that run at the same time on several ranks, after one exchange.
#pragma once

#include "schedule/plan.h"

// One rank's block of one step.
typedef struct {
    int step, rank;
    bpar_box block;
} bpar_share;
typedef BPAR_VECTOR(bpar_share) bpar_shares;

typedef struct {
    const bpar_chain *chain;
    const bpar_schedule *schedule;
    bpar_coherence *const *states;
    int rank;
    bpar_plan plan;
    long closed_moves, closed_calls; // how many already belong to an action
    bpar_box_vector boxes;           // scratch
    bool crowded;                    // whether ranks have many blocks of this step
    BPAR_VECTOR(bpar_region) asked;  // if so, far reads of the open exchange, by slot and then rank
} bpar_planner;

// Makes the moves or calls added since the last action into one of this kind, if there are any.
void bpar_close_action(bpar_planner *self, bpar_action_kind kind);
// The same for an exchange, which must be closed before any write is recorded.
void bpar_close_exchange(bpar_planner *self);
// Leaves a touch's boxes in self->boxes. Returns whether their old contents are needed.
bool bpar_find_boxes(bpar_planner *self, const bpar_touch *touch, const bpar_box *block);

// Adds the moves that a share needs. Unless `produced` is NULL, it holds by slot what earlier
// shares of the same rank will have written by then, and gains this one's.
void bpar_stage_needs(bpar_planner *self, const bpar_share *share, bpar_region *produced);
// Adds broadcasts, or the moves of the next exchange, that let every rank run the shares.
void bpar_stage_needs_everywhere(bpar_planner *self, const bpar_shares *shares);
// Adds broadcasts for what all shares of a step read alike.
void bpar_stage_common_reads(bpar_planner *self, const bpar_shares *shares);
// Adds the exchange for shares of one step, and prepares their counts.
void bpar_stage_exchange(bpar_planner *self, const bpar_shares *shares);
// Records who owns what once the shares, which are of one step, have run.
void bpar_stage_writes(bpar_planner *self, const bpar_shares *shares);
