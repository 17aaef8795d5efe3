// C's integer expressions as isl's quasi-affine functions and sets. Where C wraps and isl would
// not, the two agree only for some values of the parameters, and the launch checks for those.
#pragma once

#include "analysis/isl.h"
#include "nest/tree.h"

// An integer that is fixed while the nest's body runs. The launch computes it as a long.
typedef struct {
    Expr *value;
    const char *name;
} Parameter;

// What all analyses of one nest share.
typedef struct {
    Nest *nest;
    isl_ctx *isl;
    GPtrArray *parameters; // Parameter
    isl_set *context;      // the values that the parameters' types allow
    isl_set *violations;   // the values for which an analysis does not hold
    GPtrArray *checks;     // Expr: what else must be true before the parameters are computed
    GPtrArray *arrays;     // Array, of model.h
} Analysis;

Analysis *analysis_new(Nest *nest, isl_ctx *isl);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

// Rules out the parameters for which the set, which is consumed, has any point.
void analysis_forbid(Analysis *analysis, isl_set *points);
// Adds a condition that the launch checks before it computes the parameters.
void analysis_check(Analysis *analysis, Expr *condition);
// Whether the analysis holds for any parameters for which the set has a point.
bool analysis_allows(const Analysis *analysis, isl_set *points);
// Whether the expression has one value throughout the nest's body, which the launch can compute.
bool is_parameter(const Analysis *analysis, const Expr *expr);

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
// A constant, and a counter, as functions on a set's space.
isl_pw_aff *affine_constant(isl_set *domain, int64_t value);
isl_pw_aff *affine_dimension(isl_set *domain, int dimension);
