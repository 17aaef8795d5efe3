// What the analyses of one nest share: the integers that are fixed while it runs, and what they
// assume of those, which the launch checks.
#pragma once

#include "analysis/isl.h"
#include "nest/tree.h"

// An integer that is fixed while the nest's body runs. The launch computes it as a long.
typedef struct {
    Expr *value;
    const char *name;
} Parameter;

// A stride that the launch checks to be a multiple of a shorter one, and its form as a product.
typedef struct {
    Expr *stride, *product;
} Multiple;

typedef struct {
    Nest *nest;
    isl_ctx *isl;
    GPtrArray *parameters; // Parameter
    isl_set *context;      // the values that the parameters' types allow
    isl_set *violations;   // the values for which an analysis does not hold
    GPtrArray *checks;     // Expr: what else must be true before the parameters are computed
    GPtrArray *arrays;     // Array, of model.h
    GPtrArray *multiples;  // Multiple, the shortest first
    bool trusts_rows;      // no subscript leaves an array type, so that needs no check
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
// Such an expression, as a function on the domain.
isl_pw_aff *parameter_value(Analysis *analysis, isl_set *domain, Expr *expr);
