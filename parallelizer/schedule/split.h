// Splits a loop's range around the one iteration that writes what all the others read, as row k
// in a shortest-paths step.
#pragma once

#include "schedule/step.h"

// New trees (Node) for the iterations before, at and after that one; NULL if there is none.
GPtrArray *split_range(const Step *step, const Node *loop);
