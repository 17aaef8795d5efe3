// A sample launch: what emit/descriptors.c has a launch compute, here as numbers for chosen sizes.
#pragma once

#include "report/sizes.h"
#include "schedule/plan.h"

// Its arrays are those of the plan's analysis, and it lives as long as the unit. It has no values
// and no code. NULL if a size is unknown, or if the launch would refuse these.
const bpar_nest *sample_launch(const Plan *plan, const GPtrArray *footprints, Sizes *sizes);
