// C's integer expressions as isl's quasi-affine functions and sets. Where C wraps and isl would
// not, the two agree only for some values of the parameters, and the launch checks for those.
#pragma once

#include "analysis/analysis.h"

// A point in the tree: the loops around it, and the iterations that may reach it.
typedef struct {
    GPtrArray *loops; // Node, outermost first; one dimension of the domain each
    isl_set *domain;
} Position;

// The value, or NULL if it is not affine. Adds what it assumes to the analysis.
isl_pw_aff *affine_value(Analysis *analysis, const Position *position, Expr *expr);
// The same for a subscript, whose arithmetic may wrap at 64 bits as addresses do.
isl_pw_aff *affine_subscript(Analysis *analysis, const Position *position, Expr *expr);
// The iterations in which the condition may have that truth value. Assumes nothing. Clears
// *is_exact if the set may be too large.
isl_set *affine_condition(Analysis *analysis, const Position *position, Expr *condition, bool truth,
                          bool *is_exact);
