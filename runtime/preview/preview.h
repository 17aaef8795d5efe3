// What the runtime would do with one launch on any number of ranks, worked out in this process.
// It needs no MPI, runs no kernel and follows no pointer into the arrays.
//
// The launch is placed as BPAR_DISTRIBUTE=always places it, alone, on one node, with its data on
// the host. Its transfers are those that are left once each array lies in its placement.
#pragma once

#include <bpar/generated.h>
#include <bpar/placement.h>

#include "planner/region.h"

typedef struct {
    int owner;
    bpar_box subscripts;
} bpar_holding;

typedef enum {
    BPAR_SENT,      // from one rank to another
    BPAR_PUBLISHED, // from one rank to all
    BPAR_SUMMED     // every rank's counts, to the host
} bpar_passage_kind;

// All that goes one way during the launch. Ranks that the kind leaves open are 0.
typedef struct {
    bpar_passage_kind kind;
    int from, to;
    long bytes;
    bpar_region subscripts;
} bpar_passage;

typedef struct {
    // The hull of what the launch touches. Empty if that is nothing, or if it depends on data or on
    // the size of an allocation; such an array takes no part in the preview.
    bpar_box subscripts;
    bool written;
    // Of its subscripts, with a step of 0 where they are not cut. The blocks at the edges reach on
    // outwards. Without dimensions there is none, and the array starts on the host.
    bpar_placement placement;
    // By the placement; or without one, as the launch leaves them.
    BPAR_VECTOR(bpar_holding) holdings;
    BPAR_VECTOR(bpar_passage) passages; // by receiver
} bpar_array_preview;

typedef BPAR_VECTOR(bpar_array_preview) bpar_preview;

// Appends an item for each of the nest's arrays, which are taken to be disjoint. Of an array's
// `base` and `object`, only `object_bytes` is read. False if there is no work or the sizes are
// beyond what a launch accepts.
bool bpar_preview_nest(const bpar_nest *nest, int ranks, bpar_preview *preview);
void bpar_preview_release(bpar_preview *preview);
