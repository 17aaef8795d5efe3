// The values that an integer expression may have, whether or not it is affine.
#pragma once

#include "analysis/affine.h"

// From each point of the position's domain to those values. Assumes nothing new.
isl_map *possible_values(Analysis *analysis, const Position *position, Expr *expr);
