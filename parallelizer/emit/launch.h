// The function that stands in for a nest: it gathers the nest's values, checks what the analysis
// assumed, describes the steps to the runtime, and stores the results.
#pragma once

#include "emit/kernel.h"
#include "parallelize.h"

// Writes the function, and its prototype to `prototypes`. Fills in the site's call and what it
// touches.
void write_launch(Writer *writer, Writer *prototypes, const Interface *interface,
                  const GPtrArray *footprints, Site *site);
