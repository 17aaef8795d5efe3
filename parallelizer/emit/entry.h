// The function that a site calls. It is small enough to be inlined, so that a loop too short for a
// launch costs one comparison more than it did.
#pragma once

#include "emit/inlets.h"

// `opening` is its heading, up to the parameters.
void write_entry(const Launch *launch, const char *opening);
