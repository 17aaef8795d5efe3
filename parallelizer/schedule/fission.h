// Cuts a loop into several, each with some of its statements.
#pragma once

#include "schedule/step.h"

// The finest legal cut of the step's loop, as new trees (Node) in the order in which they must run.
// With `is_deep`, inner loops are cut first, which may let the outer one be cut further.
GPtrArray *cut_statements(const Step *step, bool is_deep);
// Whether fewer elements cross block boundaries if these pieces of a step are shifted apart.
bool gains_from_shifts(const Step *step, const GPtrArray *pieces);
