// A nest's kernels: for each step, the function that runs a block, and its entry in the table.
#pragma once

#include "emit/writer.h"
#include "schedule/plan.h"

// What a nest's kernels and its launch agree on.
typedef struct {
    Plan *plan;
    const char *name;  // the stem of its functions' and structs' names
    int first_kernel;  // in the table
    GPtrArray *values; // Variable: those that kernels only read
    GPtrArray *kept;   // Variable: those in the result
} Interface;

Interface interface_of(Plan *plan, const char *name, int first_kernel);
// Writes the structs and the functions, and appends an entry (char) for each step to `table`.
void write_kernels(Writer *writer, const Interface *interface, GPtrArray *table);
// The fields of those names in a step's bpar_kernel.
unsigned kernel_flags(const Step *step);
int kernel_grain(const Step *tuned, int axis);
// "double (*__restrict a)[a_length]"
const char *array_parameter(const Nest *nest, const Variable *pointer);
