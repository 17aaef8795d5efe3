#pragma once

#include "sdm/memory/memory.h"

// As bpar_sdm_read_batch and bpar_sdm_read_raw_batch.
bool sdm_recall(Memory *memory, const bpar_sdm_vectors *cues, bpar_sdm_recall *recalls,
                uint32_t *positions, GError **error);
bool sdm_read_raw(Memory *memory, const bpar_sdm_vectors *cues, float *raw, long *active,
                  GError **error);
