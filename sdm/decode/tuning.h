// The decoders' constants. Every back end uses these, so that all give the same vectors.
#pragma once

// ---- Message passing ----

enum { PASSING_ROUNDS = 30, SUM_LANES = 16 };

static const float DAMPING = 0.7f;
// Rounds end once the squares of the chances' steps add up to less.
static const float SETTLED = 1e-3f;
// That a one of the hint belongs to the vector.
static const float HINT_CHANCE = 0.9f;
// A wrong guess correlates this well with noise once in 200 million.
static const float CERTAIN = 0.83f;
// Checks that one other vector dominates are no noise, and chance fits them 50 times as often. So
// below this, the other total gets its say.
static const float BEYOND_DOUBT = 0.94f;

// ---- CoSaMP ----

enum { PURSUIT_ROUNDS = 12 };

// Keeps the least-squares system solvable when columns depend on each other.
static const float RIDGE = 0.01f;
