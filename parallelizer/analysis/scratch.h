// Arrays through which no value passes from one iteration to another.
#pragma once

#include "analysis/model.h"

// Whether each iteration of the outermost loop reads only what it has written to the array, or
// what none writes; and either writes the same box or leaves nothing that is read later.
bool is_scratch(const Model *model, const Array *array);
// Whether all that the access reads was written earlier, in the same iteration of its `fixed`
// outermost loops.
bool is_fed(const Model *model, const Access *read, int fixed);

// Whether a subscript may be anywhere in an array whose size only the launch knows. The launch must
// then check that the scratch is all of the array.
bool needs_whole_array(const Model *model, const Array *array);
// The cells of an access to scratch, with such subscripts kept inside the array.
isl_map *scratch_cells(const Model *model, const Access *access);
