// A draft: a nest on its way into the queue, while it may still be refused.
#pragma once

#include "host/allocation.h"
#include "schedule/pattern.h"

// What a nest does with one of its arrays.
typedef struct {
    const bpar_array *array;
    bpar_box subscripts; // the hull; empty if the nest does not touch it
    bool written;
    bool indirect; // whether an inspector bounds any of its subscripts
    // The object that it is clipped to, or empty. For a table, the rows', from their pointers.
    bpar_range limits;
    bool clipped;                // whether anything was cut off a table's rows
    bpar_allocation *allocation; // NULL if it is untouched, or travels as a copy
    bpar_view view;
    bpar_range hull; // of the footprint, among the view's addresses
    long offset;     // from a host address to the view's, if it has no tables
} bpar_use;

// Touches name uses in place of views, and each pattern's touches are its own.
typedef struct {
    const bpar_nest *nest;
    BPAR_VECTOR(bpar_use) uses;
    BPAR_VECTOR(bpar_touch) touches;
    BPAR_VECTOR(bpar_touch) strays; // further touches of the step in hand, from inspectors
    bpar_bounds_vector bounds;
    BPAR_VECTOR(bpar_pattern) patterns;
} bpar_draft;

// The phases, in order. Each returns false to refuse the nest.

// Fills in the patterns and touches, with finite subscripts.
bool bpar_draft_steps(bpar_draft *draft, const bpar_nest *nest);
// Gives each use its allocation and view.
bool bpar_draft_arrays(bpar_draft *draft);
// Checks that nothing written overlaps another array or a cell.
bool bpar_draft_disjoint(const bpar_draft *draft);

// The bytes that a use of a table touches in any row, from the row's pointer.
bpar_range bpar_use_columns(const bpar_use *use);
