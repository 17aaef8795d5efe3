// Chooses how a kernel's loops use vectors, without reordering any element's operations.
#pragma once

#include "schedule/step.h"

// Sets the style of the step's loops.
void choose_styles(Step *step);
