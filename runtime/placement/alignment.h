// Shifts statements against each other so that the fewest elements cross a block boundary.
#pragma once

// The statement touches array[i + offset].
typedef struct {
    int statement, array;
    long offset;
} bpar_reference;

// Iteration i of a statement stands at position i + shifts[statement] of a common template. Picks
// the shifts that minimise the sum, over arrays, of the spread of offset - shift, and returns that
// sum: the elements that cross each boundary. Among equal answers, each statement in turn gets the
// shift nearest to 0, so shifts[0] is 0.
long bpar_align(const bpar_reference *references, int count, int statements, int arrays,
                long *shifts);
