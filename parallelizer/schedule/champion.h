// In `if (a[i] > a[best]) best = i` the extreme has no variable. With one, it is a reduction.
#pragma once

#include "schedule/step.h"

// The nodes that first read each such extreme into a new variable, which joins `live`, and then the
// step's loop in terms of these; or NULL if there is none. Adds to the nest's prologue.
GPtrArray *name_champions(const Step *step, GPtrArray *live);
