// A memory as the paper has it: every cell has an explicit mask or address, and every operation
// goes through all of them.
#pragma once

#include "sdm/model/model.h"

typedef struct {
    Model model; // only the source of its parameters, masks, addresses and matrix
    long cells;
    int length, sums;
    int8_t *patterns;  // [cells][length]: the bit that a cell wants there, or -1
    int64_t *counters; // [cells][sums]
    int64_t *counts;
} Reference;

Reference *reference_new(const bpar_sdm_parameters *parameters);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

// Ascending, as uint32_t.
GArray *reference_activate(const Reference *reference, List address);
// Both return the number of active cells.
long reference_write(Reference *reference, List address, List value, int64_t weight);
long reference_read(const Reference *reference, List address, double *raw);

static inline List list_at(const bpar_sdm_vectors *vectors, long index)
{
    const long *starts = vectors->starts + index;
    return (List){vectors->positions + starts[0], (int)(starts[1] - starts[0])};
}
