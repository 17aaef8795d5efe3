// What the timeline says of a chain.
#pragma once

#include "schedule/placing.h"

// Adds the chain's size, placement and estimate to the present event.
void bpar_trace_chain(const bpar_chain *chain, const bpar_option *option);
