// Where and in what order a chain runs. The host decides it, and sends it with the chain.
//
// Related steps stand on one template: a space of three dimensions, which a block-affine placement
// cuts into cells. Like a chain, a schedule is compared and sent as bytes.
#pragma once

#include "schedule/chain.h"

enum { BPAR_TEMPLATE_DIMS = BPAR_MAX_AXES };

typedef struct {
    bpar_placement placement;
    bpar_box hull; // the cells at its edges reach on outwards, so every position has an owner
    long tile[BPAR_TEMPLATE_DIMS]; // the widths of a batch's cache tiles, or 0 for no cut
} bpar_template;

// Iteration x of a pattern stands at position x[axis[k]] + shift[k] of each dimension k. Without
// an axis, all of them stand at shift[k].
typedef struct {
    int template, axis[BPAR_TEMPLATE_DIMS];
    long shift[BPAR_TEMPLATE_DIMS];
    // For a pipeline, the number of tiles along axis 1. Otherwise the width of the slices along
    // axis 0 that may run in either order, or 0.
    long slicing;
} bpar_seat;

// A batch is a run of steps that follow one exchange, and are swept together in skewed tiles.
typedef struct {
    int joins; // whether this step is in the batch of the one before
    // How far beyond its cell a rank computes, in place of receiving what later steps read.
    int before[BPAR_TEMPLATE_DIMS], after[BPAR_TEMPLATE_DIMS];
    int lag[BPAR_TEMPLATE_DIMS]; // how far this step's tiles trail the first step's
    // For the first step of a pivot batch, the band's positions along dimension 0. See band.h.
    long band_begin, band_end;
} bpar_beat;

typedef struct {
    BPAR_VECTOR(bpar_template) templates;
    BPAR_VECTOR(bpar_seat) seats; // by pattern
    BPAR_VECTOR(bpar_beat) beats; // by step
} bpar_schedule;

typedef struct {
    int owner;
    bpar_box box;
} bpar_cell_of;
typedef BPAR_VECTOR(bpar_cell_of) bpar_cells;

// A template of one cell.
bpar_template bpar_template_whole(int ranks, int owner);
bool bpar_template_cuts(const bpar_template *template, int dim);
// The number of cells, which may be great.
double bpar_template_size(const bpar_template *template);
int bpar_template_owner(const bpar_template *template, const long *position);
// Replaces `cells` with those of `rank`, or all for BPAR_ANY_RANK, in rising order.
void bpar_template_cells(const bpar_template *template, int rank, bpar_cells *cells);

bpar_box bpar_seat_positions(const bpar_seat *seat, const bpar_box *iterations);
// The iterations of `domain` that stand within `positions`. Returns false if there are none.
bool bpar_seat_iterations(const bpar_seat *seat, const bpar_box *domain, const bpar_box *positions,
                          bpar_box *iterations);

void bpar_schedule_release(bpar_schedule *schedule);
