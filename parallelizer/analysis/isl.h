// isl's headers, with g_autoptr for its objects.
#pragma once

#include <glib.h>
#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ctx, isl_ctx_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_set, isl_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_map, isl_map_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_pw_aff, isl_pw_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_val, isl_val_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_id, isl_id_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_build, isl_ast_build_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_expr, isl_ast_expr_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_map_list, isl_basic_map_list_free)

// The smallest box around a set, for each value of the parameters. Consumes the set.
isl_set *bounding_box(isl_set *set);
// The least or the greatest value of a dimension, by the parameters; NULL if it has none.
isl_pw_aff *set_extreme(isl_set *set, int dimension, bool is_greatest);
// Whether the function has one value wherever it is defined, which *value then gets.
bool pw_aff_is_constant(isl_pw_aff *function, long *value);
// As isl_map_sum, for maps whose parameters may differ.
isl_map *map_sum(isl_map *left, isl_map *right);

// A constant, and a counter, as functions on a set's space.
isl_pw_aff *affine_constant(isl_set *domain, int64_t value);
isl_pw_aff *affine_dimension(isl_set *domain, int dimension);
// The points of the domain at which the value is not within low .. high.
isl_set *outside(isl_set *domain, isl_pw_aff *value, int64_t low, int64_t high);

// Past its quota of operations isl answers every question with an error, which these read as no.
static inline bool set_is_empty(isl_set *set)
{
    return isl_set_is_empty(set) == isl_bool_true;
}

static inline bool map_is_empty(isl_map *map)
{
    return isl_map_is_empty(map) == isl_bool_true;
}

static inline bool set_is_subset(isl_set *part, isl_set *whole)
{
    return isl_set_is_subset(part, whole) == isl_bool_true;
}
