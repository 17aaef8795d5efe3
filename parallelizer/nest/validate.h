// The last check on a nest: that simplifying has left nothing that a kernel cannot do.
#pragma once

#include "nest/tree.h"

// `all` is the prologue, the body and the epilogue. Records an obstacle if the check fails.
void validate_nest(Nest *nest, const GPtrArray *all);
