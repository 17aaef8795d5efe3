// The cost model: what a group takes on a template, given where its data is.
#pragma once

#include "planner/coherence.h"
#include "schedule/layout.h"
#include "schedule/machine.h"

// What the host knows of an allocation before a chain. Compared as bytes.
typedef struct {
    bpar_shape shape;
    bpar_layout layout;
    double untouched; // the part that nothing has touched, while the host has all of it
    double blank;     // the same if that part is known to be zero, or else 0
    long changing;    // whether it has been written since a chain last read it
    double handling;  // the seconds that a byte takes to move, beyond the link's
} bpar_standing;

// What a chain is placed from. The arrays are by slot.
typedef struct {
    const bpar_chain *chain;
    const bpar_machine *machine;
    const bpar_standing *standings;
    bpar_coherence *const *states;       // NULL where no worker knows the allocation
    const bpar_placement *const *wishes; // by view; NULL where the user has set none
    double seconds_per_operation;
} bpar_situation;

// In seconds.
typedef struct {
    double run;  // paid each time that the chain runs
    double move; // paid once, to get the data there and in the end back
} bpar_cost;

// `settled` holds by slot the layouts that heavier groups of the chain have chosen, or none.
bpar_cost bpar_group_cost(const bpar_situation *situation, const bpar_group *group,
                          const bpar_template *template, const bpar_layout *settled);

// The number of cells that a family's heaviest launch has iterations in.
double bpar_cells_under(const bpar_family *family, const bpar_template *template);
// The part of a family's heaviest launch that the busiest rank runs.
double bpar_busiest_share(const bpar_family *family, const bpar_template *template);
