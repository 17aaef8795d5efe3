#pragma once

#include "sdm/memory/memory.h"

// As bpar_sdm_write_batch.
bool sdm_write(Memory *memory, const bpar_sdm_vectors *addresses, const bpar_sdm_vectors *values,
               const uint32_t *weights, long *active, GError **error);
