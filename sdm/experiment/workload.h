// Random vectors and cues. Each follows from its number alone, so none needs to be kept.
#pragma once

#include <bpar/sdm.h>

#include <glib.h>

typedef enum {
    CUE_EXACT,   // the address
    CUE_CLEARED, // with some of its ones cleared
    CUE_MOVED,   // and as many wrong ones set
    CUE_UNKNOWN, // unrelated to any address
    OTHER_VALUE, // unrelated too, and no cue
} Role;

enum { CUE_KINDS = OTHER_VALUE };

typedef struct Workload Workload;

// Without a number of ones, each bit is a coin's toss. Position p has the weight (p + 1)^-skew.
// `damage` counts the ones that a cue loses.
Workload *workload_new(const bpar_sdm_parameters *parameters, double skew, int damage);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

// The vectors numbered floor(first + i * stride), with their positions ascending. They last until
// the next call for the same role.
bpar_sdm_vectors workload_draw(Workload *workload, Role role, double first, double stride,
                               long count);
