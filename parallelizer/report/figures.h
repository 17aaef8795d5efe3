// A nest's figures: for each array, a picture of what the runtime would do, and the same in words.
#pragma once

#include "report/sizes.h"
#include "schedule/plan.h"

// Lives as long as the unit.
typedef struct {
    const char *html;
    GPtrArray *drawn; // char: the names of the arrays that have a figure
} Figures;

Figures *draw_figures(const Plan *plan, const GPtrArray *footprints, const SizeSources *sources,
                      int ranks);
