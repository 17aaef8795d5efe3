// The softmax that ends a classifier.
#pragma once

#include "engine/kernels.h"
#include "model/network.h"

// Changes `count` values in place, which make whole groups.
void readout_apply(Readout readout, const Kernels *kernels, float *values, long count);
