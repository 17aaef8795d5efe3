// Operations of all ranks. Each is collective, and takes the same sizes and root on every rank.
#pragma once

void bpar_barrier(void);
void bpar_broadcast(int root, void *data, long bytes);

// Each rank gives `bytes` bytes, which arrive in rank order. `all` is not touched but on the root,
// and does not overlap `own`.
void bpar_gather(int root, const void *own, long bytes, void *all);
// The same, with a copy for every rank.
void bpar_all_gather(const void *own, long bytes, void *all);

typedef enum {
    BPAR_INT32,
    BPAR_UINT32,
    BPAR_INT64,
    BPAR_UINT64,
    BPAR_FLOAT,
    BPAR_DOUBLE
} bpar_type;
// The last three work on the bits of integers.
typedef enum {
    BPAR_SUM,
    BPAR_PRODUCT,
    BPAR_MIN,
    BPAR_MAX,
    BPAR_AND,
    BPAR_OR,
    BPAR_XOR
} bpar_operator;

// Combines the ranks' values element by element, in place on the root. Integers wrap round. The
// order is MPI's, so a floating result may vary with the number of ranks.
void bpar_reduce(int root, void *values, long count, bpar_type type, bpar_operator operation);
// The same, with the result on every rank.
void bpar_all_reduce(void *values, long count, bpar_type type, bpar_operator operation);

// Stores in `left` the combination of `left` and `right`, which comes from later ranks.
typedef void bpar_combiner(void *left, const void *right, void *context);

// Leaves on every rank the combination of all ranks' values, in rank order. `combine` must be
// associative, and need not be commutative.
void bpar_all_combine(void *value, long bytes, bpar_combiner *combine, void *context);
