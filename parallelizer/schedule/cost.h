// Rough counts of operations, by which the compiler and the runtime compare choices.
#pragma once

#include "analysis/affine.h"

// With each loop counted once.
int nodes_cost(const GPtrArray *nodes);
// With each loop counted as often as it says, or as loops of unknown length are taken to run.
double typical_cost(const GPtrArray *nodes);
// For all iterations, as an expression of type double that the launch can evaluate, and as its C.
Expr *count_operations(const Analysis *analysis, const GPtrArray *nodes);
const char *operations_text(const Analysis *analysis, const GPtrArray *nodes);
// Whether the work differs much between the loop's iterations, or its range between launches.
bool is_uneven(const Nest *nest, const Node *loop);
