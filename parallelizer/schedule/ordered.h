// Cuts a step whose blocks must keep some order. Each returns whether the step now has that form.
#pragma once

#include "schedule/step.h"

// With `is_inside_out`, the outermost loop is the second axis and not the first.
bool make_pipeline(Step *step, bool is_inside_out);
// Makes a pipeline of a parallel step that folds the columns of a matrix into a vector. Ranks
// mostly hold rows, and the vector is far less to move.
void pass_through_rows(Step *step);
// For a loop whose iterations depend on earlier ones only by overwriting what those have read.
bool make_reading_ahead(Step *step);
// For a recurrence along a row, in a loop over rows: one rank can go on to the next row while the
// next rank finishes this one.
bool make_row_pipeline(Step *step);
bool make_relay(Step *step);
