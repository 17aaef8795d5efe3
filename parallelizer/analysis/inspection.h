// Bounds indirect subscripts, as in x[column[k]], by the values of the arrays that they come from.
#pragma once

#include "analysis/footprint.h"

// Sets `via` in the footprints (Footprint) where it can, and orders them so that sources come
// first.
void link_inspections(const Model *model, GPtrArray *footprints);
