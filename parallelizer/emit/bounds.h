// Functions and sets of the parameters, as C expressions for the launch.
#pragma once

#include "analysis/affine.h"

// Each may assume that the parameters lie in `context`.
const char *function_text(const Analysis *analysis, isl_set *context, isl_pw_aff *function);
// NULL if the condition always holds.
const char *condition_text(const Analysis *analysis, isl_set *context, isl_set *condition);
