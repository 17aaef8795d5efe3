// Loop nests as data: what generated code would be for them, and a serial twin to compare with.
#pragma once

#include <bpar/counters.h>
#include <bpar/generated.h>

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t element;

enum { MODEL_DIMS = 3, MOST_READS = 4 };

typedef enum {
    STORED_KNOWN,   // by bpar_malloc
    STORED_ZEROED,  // by bpar_calloc
    STORED_FOREIGN, // by malloc, so the runtime does not know its extent
    STORED_ROWS,    // a table of pointers
    STORED_PLANES,  // a table of tables
    STORAGE_KINDS
} storage;

// `twin` holds in one piece what the serial program would.
typedef struct {
    const char *name;
    storage kind;
    int dims;
    long size[MODEL_DIMS];
    void *base;
    element *twin;
} grid;

// scale * x[axis] + offset, or just the offset.
typedef struct {
    int axis;
    long scale, offset;
} subscript;

// With `flat`, the grid is indexed by one subscript.
typedef struct {
    grid *grid;
    bool flat;
    subscript at[MODEL_DIMS];
} reference;

typedef enum {
    ASSIGN,    // target = mix(reads)
    MODIFY,    // target = mix(target, reads)
    UNEVEN,    // as MODIFY, dealt out cyclically
    SUM,       // result += mix(reads), in any order
    FOLD,      // result = result * 31 + mix(reads), by parts in order
    TERMS,     // the same, by terms
    RELAY,     // the same, by passing the result on
    WAVEFRONT, // as MODIFY, where reads may be of earlier iterations' targets
    AHEAD,     // as MODIFY, where reads may be of the targets of later iterations of axis 0
    COUNT,     // target[mix(reads) % size] += 1
    SCRATCH,   // as ASSIGN, by way of all of reads[0], which it overwrites
    GATHER,    // target = reads[1][reads[0] + offset]
    OPERATION_KINDS
} operation;

typedef struct {
    operation does;
    int axes;
    bpar_block domain;
    reference target, reads[MOST_READS];
    int read_count;
    element salt;
    bool loose; // its arrays are marked BPAR_LOOSE
} statement;

// Registers the kernels, and returns on the host only.
void model_start(void);

grid grid_new(const char *name, storage kind, int dims, const long *size);
void grid_free(grid *self);
long grid_elements(const grid *self);
// By row-major number. The host must acquire it.
element *grid_element(const grid *self, long number);
// Acquires it, and compares it with its twin.
void grid_check(const grid *self);

// Runs it on the twins, and launches it. If that is refused it runs serially, and this is false.
bool model_run(const statement *self);

// Runs what is queued, and returns the sums of all ranks' counters. It needs
// BPAR_DISTRIBUTE=always.
bpar_counter_set model_counters(void);

// A statement over all of its target that is `margin` from the edges. It has no reads yet.
statement over(operation does, grid *target, long margin);
// Adds a read of source[x0 + offset][x1]..
void add_read(statement *self, grid *source, long offset);
