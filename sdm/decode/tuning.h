// The decoders' constants. The kernels of device/ compile this text too, so that all back ends give
// the same vectors.
#pragma once

// The correlation with the checks that gives even odds. A wrong guess reaches it about once in 10
// million at most.
#define EVEN_CORRELATION 0.62f

// ---- Message passing ----

enum { PASSING_ROUNDS = 30, SUM_LANES = 16 };

#define LOG2_E 1.44269504f
#define DAMPING 0.7f
// Rounds end once the squares of the chances' steps add up to less.
#define SETTLED 1e-3f
// That a one of the hint belongs to the vector.
#define HINT_CHANCE 0.9f
// A wrong guess correlates this well with noise once in 7 billion.
#define CERTAIN 0.69f
// Checks that one other vector dominates are no noise, and chance fits them 20 times as often. So
// below this, the other total gets its say.
#define BEYOND_DOUBT 0.8f

// ---- CoSaMP ----

enum { PURSUIT_ROUNDS = 12 };

// Keeps the least-squares system solvable when columns depend on each other.
#define RIDGE 0.01f
