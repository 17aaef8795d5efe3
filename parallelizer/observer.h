// A look at each site's plan, whose isl objects do not outlive parallelize().
#pragma once

#include "parallelize.h"
#include "schedule/plan.h"

struct Observer {
    // `footprints` are as plan_footprints gives them.
    void (*see)(const Verdict *verdict, const Plan *plan, const GPtrArray *footprints, void *data);
    void *data;
};
