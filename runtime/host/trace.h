// BPAR_TRACE: a line on standard error for each chain that runs.
#pragma once

#include "engine/execute.h"
#include "schedule/placing.h"

// `seconds` is all that the chain took on the host.
void bpar_trace_chain(const bpar_chain *chain, const bpar_option *option, bpar_effort effort,
                      double seconds);
