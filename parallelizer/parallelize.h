// Finds a unit's nests, and writes their kernels and launches.
#pragma once

#include "ir/ir.h"

// A statement that a launch stands in for.
typedef struct {
    Function *function;
    Stmt *stmt; // editable, and not inside another site
    // An expression for the place of the statement: nonzero if the launch has done its work. It
    // acquires what it reads itself.
    const char *call;
    GPtrArray *addressed; // Variable: those whose address `call` takes, which may be `register`
    GPtrArray *arrays;    // Variable: named arrays and structs that the kernels touch directly
    bool writes_memory;
} Site;

typedef struct {
    Place place;
    const char *text;
} Remark;

// Lives as long as the unit.
typedef struct {
    GPtrArray *sites;       // Site, in source order
    GPtrArray *remarks;     // Remark, in source order
    const char *prototypes; // for the top of the output; needs none of the user's declarations
    // For the end of the output. With any site, it defines the array bpar_kernels.
    const char *definitions;
} Parallelization;

Parallelization *parallelize(Unit *unit);
