// Decides how a chain runs: at home, or spread in the way that is best for now or for good.
#pragma once

#include "schedule/placing.h"

// `wishes` is by view. The result lasts until the next call.
const bpar_option *bpar_verdict_on(const bpar_chain *chain, const bpar_placement *const *wishes);
// Tells how long the host's part of that chain took. BPAR_DISTRIBUTE=always ignores it, so that its
// runs repeat.
void bpar_verdict_learn(double operations, double seconds);
// What one of a kernel's operations is thought to take.
double bpar_seconds_per_operation(int kernel);
