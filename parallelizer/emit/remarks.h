// A plan in words: what --explain prints, and what the output's comments say.
#pragma once

#include "parallelize.h"
#include "schedule/plan.h"

// Remark: for each step its verdict, then each array's placement and transfers.
GPtrArray *explain_plan(const Plan *plan, const GPtrArray *footprints);
// Why a loop stays serial, and what its author could change.
Remark *explain_obstacle(Unit *unit, Place loop, const Obstacle *obstacle);
// The same for a unit that has an obstacle.
Remark *explain_file(Unit *unit);
