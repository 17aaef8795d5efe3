// Makes one rank's failure that of all.
#pragma once

#include "common/error.h"

// Collective, unless `ranks` is 1 and not the runtime's count. Takes this rank's error, or NULL.
// Returns whether no rank has one. Else all get the error of the first rank that has.
bool ranks_agree(int ranks, GError *own, GError **error);
