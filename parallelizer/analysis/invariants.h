// What is known of integer variables that are no affine function of the counters, such as the place
// at which an insertion sort has arrived.
#pragma once

#include "analysis/model.h"

// Gives `facts` to the accesses of the arrays that the model writes. Assumes nothing.
void find_facts(const Model *model);
