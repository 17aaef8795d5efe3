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
    // While nothing is live, there is no launch unless this reaches BPAR_LEAST_OPERATIONS. It has
    // the program's variables and calls of bpar_trips, or is NULL.
    Expr *operations;
    bool writes_memory;
    bool has_tables; // an array is a table of row pointers
} Site;

// The first five tell how a nest, or a part of one, runs. They go from the most shared to the
// least.
typedef enum {
    REMARK_DISTRIBUTED,
    REMARK_PIPELINE,
    REMARK_RELAY, // serial, passing from rank to rank
    REMARK_OWNER, // one store, on the rank that holds its element
    REMARK_SERIAL,
    REMARK_ARRAY,
    REMARK_VARIABLE
} RemarkKind;

typedef struct {
    RemarkKind kind;
    Place place;
    const char *name; // of the array or the variable, or NULL
    const char *text;
} Remark;

// What became of a loop, of a store that is a site, or of a whole file.
typedef struct {
    Place place;
    unsigned last_line;
    const Function *function; // NULL for a file
    RemarkKind kind;          // that of its most shared part
    bool is_site;
    GPtrArray *remarks; // Remark
} Verdict;

// Lives as long as the unit.
typedef struct {
    GPtrArray *sites;       // Site, in source order
    GPtrArray *verdicts;    // Verdict, in source order
    const char *prototypes; // for the top of the output; needs none of the user's declarations
    // For the end of the output. With any site, it defines the array bpar_kernels.
    const char *definitions;
} Parallelization;

typedef struct Observer Observer; // of observer.h

// A unit with an obstacle gets no sites. The observer may be NULL.
Parallelization *parallelize(Unit *unit, const Observer *observer);
