// Places a chain: a template for each group, and from those a schedule.
#pragma once

#include "schedule/cost.h"

typedef enum {
    BPAR_AT_HOME,  // all on the host
    BPAR_FOR_NOW,  // the quickest way to run the chain once
    BPAR_FOR_GOOD, // the quickest way to run it again and again
    BPAR_AIMS
} bpar_aim;

typedef struct {
    bpar_schedule schedule; // without beats until bpar_option_finish
    bpar_cost cost;
    bpar_layout *layouts; // by slot: the new layout of each allocation, or none
    bool at_home;
    long predicted_bytes; // what its exchanges send, if that has been counted exactly, or else -1
} bpar_option;

bpar_option bpar_place_chain(const bpar_situation *situation, const bpar_grouping *grouping,
                             bpar_aim aim);
// Adds the batches, which only the option that runs needs.
void bpar_option_finish(bpar_option *option, const bpar_situation *situation,
                        const bpar_grouping *grouping);
void bpar_option_release(bpar_option *option);
