// What a kernel reads before a loop, although the source reads it inside, perhaps under a
// condition. The launch is refused unless all of such an array's footprint exists.
#pragma once

#include "schedule/step.h"

// Keeps in variables the elements that an innermost loop goes on updating, such as the three
// components of a force. Returns whether it changed the step's tree.
bool promote_totals(const Step *step);
// Expr: the row pointers that a vector loop reads under a condition, which no compiler would move
// out of it.
GPtrArray *guarded_rows(const Step *step, const Node *loop);
