// What a launch tells the runtime: its arrays, and each step's domain and footprints.
#pragma once

#include "emit/kernel.h"

// For each step, its footprints (GPtrArray of Footprint), in a list that frees them.
GPtrArray *plan_footprints(const Plan *plan);
// The parameters for which the launch goes ahead: the analysis holds, and there is work to do.
isl_set *launch_context(const Plan *plan);
// The values that the counters of these loops (Node) take.
isl_set *counter_values(const Step *step, const GPtrArray *loops);
// The bytes from one subscript of dimension d to the next.
Expr *stride_of(Unit *unit, const Array *array, int d);
// The size of the named variable that holds the array, or 0.
long object_bytes(const Nest *nest, const Array *array);
// The bytes of terms that one iteration of axis 0 may write for the result.
const char *room_text(const Step *step, isl_set *context, const Result *result);
// Defines bpar_arrays and bpar_steps. Step k has bpar_operations[k] operations.
void write_descriptors(Writer *writer, const Interface *interface, isl_set *context,
                       const GPtrArray *footprints);
// Conditions (char) under which a flattened subscript cannot have wrapped.
GPtrArray *size_checks(const Plan *plan, isl_set *context, const GPtrArray *footprints);
