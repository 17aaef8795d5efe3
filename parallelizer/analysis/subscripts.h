// The shapes of arrays, and the cells that one reference touches.
#pragma once

#include "analysis/affine.h"

#include <bpar/generated.h>

// The memory behind one captured pointer, as the runtime sees it.
typedef struct {
    Variable *variable;
    int dims, tables;
    int levels;                   // the subscripts that the source gives for those dimensions
    Expr *lengths[BPAR_MAX_DIMS]; // NULL for the first dimension, and for rows in tables
    const Type *element;
    bool is_flattened;
    bool is_narrow; // flattened in 32 bits that may wrap, so it must have under 2^31 elements
    bool is_eager;  // a kernel may touch all of its footprint, whatever the conditions say
} Array;

// The innermost list of nodes that may run less often, or less far, than its domain says.
typedef struct {
    const GPtrArray *nodes; // NULL if there is none
    int depth;              // the loops around it
} Doubt;

// The conditions within its expression under which a reference is evaluated.
typedef struct Guard {
    Expr *condition;
    bool truth;
    const struct Guard *outer;
} Guard;

typedef struct {
    Array *array;
    Expr *reference;
    Node *node;
    int order; // of the node, in the text
    Position position;
    const Guard *guard;
    Position facts; // the same with variables in front, as invariants.h finds it; or no domain
    bool is_write;
    bool is_exact; // every iteration of the domain makes the access
    Doubt doubt;
    bool is_guarded; // under a condition, affine or not
    bool is_in_repeat;
    bool is_whole;                     // it covers the element, not just a member
    Expr *subscripts[BPAR_MAX_DIMS];   // NULL where nothing is known
    isl_pw_aff *values[BPAR_MAX_DIMS]; // NULL where not affine
    isl_map *ranges[BPAR_MAX_DIMS];    // iteration -> subscript, where not affine but bounded
    int64_t first_byte, end_byte;      // of the element, that any iteration may touch
    isl_map *cells;                    // iteration -> subscripts, then a byte of the element
} Access;

// The array behind a captured pointer, shaped at first as its type says.
Array *array_of(Analysis *analysis, Variable *pointer);
// Comes before the shapes are chosen; see relate_strides. `accesses` lists Access.
void relate_written_strides(Analysis *analysis, const GPtrArray *accesses);
// Gives a flattened array the dimensions that its accesses (Access, among others) suggest.
void choose_shape(Analysis *analysis, Array *array, const GPtrArray *accesses);
// Fills in, and frees, what an access holds from is_whole on.
void find_cells(Analysis *analysis, Access *access);
bool access_is_affine(const Access *access);
void forget_cells(Access *access);
