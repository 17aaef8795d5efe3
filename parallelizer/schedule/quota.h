// Bounds the work that isl spends on one nest. Past the bound, its calls fail at once.
#pragma once

#include "analysis/isl.h"
#include "nest/tree.h"

// Every call is followed by one of end_quota or check_quota, before the context is freed.
void restart_quota(isl_ctx *isl);
// Returns whether the quota was enough.
bool end_quota(isl_ctx *isl);
// The same, but gives the nest an obstacle if it was not.
void check_quota(isl_ctx *isl, Nest *nest);
