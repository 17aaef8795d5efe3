// The launches that have not run yet.
#pragma once

#include "engine/work.h"

typedef struct {
    bpar_chain chain;
    bpar_inputs inputs;
    BPAR_VECTOR(const bpar_placement *) wishes; // by view
} bpar_queue_state;

extern bpar_queue_state bpar_queue;

bool bpar_queue_full(void);
// Runs the queue. `result` is that of its last nest, or NULL if that has none.
void bpar_queue_flush(void *result);
