// The variables that kernels hand back, and the way in which blocks' parts of them are combined.
// A nest has one struct of them. A variable that a kernel may leave unset has a flag there.
#pragma once

#include "emit/statements.h"
#include "schedule/plan.h"

// Variable: those in the nest's result struct.
GPtrArray *kept_variables(const Plan *plan);
bool step_has_result(const Step *step);
// Whether the variable has no value before the kernels, so that only its flag tells if it has one
// after.
bool starts_unset(const Nest *nest, const Variable *variable);
void write_result_fields(Writer *writer, const Plan *plan);

// Whether the kernel writes the result's terms, for `combine` to fold in order.
bool has_terms(const Step *step, const Result *result);

// Declares what the kernel accumulates in, from `bpar_result`, and rewrites `body`, a copy of the
// step's, to use it. Returns the lines (char) that store it back.
GPtrArray *open_results(Printer *printer, const Step *step, GPtrArray *body);
// The body of `combine`, in terms of bpar_total, bpar_part and bpar_terms.
void write_combination(Writer *writer, const Step *step);
