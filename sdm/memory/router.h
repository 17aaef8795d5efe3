// Finds the active cells of masks of ones in the whole memory, and parts them by the rank that has
// them. So the subsets of an address are gone through once, however many ranks there are.
#pragma once

#include "sdm/memory/group.h"
#include "sdm/model/lists.h"

typedef struct Router Router;

// NULL where it would save nothing: a scan goes through one rank's cells only. NULL too if a cell's
// number does not fit in 32 bits.
Router *sdm_router_new(const Group *group, const Geometry *geometry);
void sdm_router_free(Router *router);

// For each rank in turn, each address's cells there, as that rank numbers them. Not collective.
Batch sdm_route(Router *router, const Batch *addresses, Lists *routed);
