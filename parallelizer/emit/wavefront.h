// Runs a few rows of a two-dimensional recurrence together, each some way behind the one before.
#pragma once

#include "nest/tree.h"

// What a loop of style LOOP_WAVEFRONT becomes.
Node *skew_rows(Nest *nest, const Node *rows);
