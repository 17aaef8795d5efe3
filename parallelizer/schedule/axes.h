// Finds the loops along which a step can be cut into blocks for the ranks.
#pragma once

#include "schedule/step.h"

// Each returns whether the step now has that order. The first leaves an obstacle if it fails.
bool make_parallel(Step *step);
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

// Lists the step's results. Fails, with an obstacle, if a variable is a true recurrence.
bool find_results(Step *step);
// The loops (Loop) around a node of the step, outermost first.
GPtrArray *loops_around(const Step *step, const Node *node);
