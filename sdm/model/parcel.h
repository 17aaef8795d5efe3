// Some writes or cues in one array of words, as they travel between ranks and lie in the journal:
//
//     count, flags, addresses, values if PARCEL_VALUES, weights if PARCEL_WEIGHTS
//
// A batch of vectors is count + 1 starts, and then the positions.
#pragma once

#include "sdm/model/batch.h"
#include "sdm/model/geometry.h"

enum { PARCEL_VALUES = 1, PARCEL_WEIGHTS = 2 };

// Borrowed from the words.
typedef struct {
    Batch addresses, values; // the same, without PARCEL_VALUES
    const uint32_t *weights; // or NULL
} Parcel;

// Packs `count` vectors from `first` on, with their positions sorted. `values` and `weights` may be
// NULL.
void sdm_parcel_pack(GArray *words, const bpar_sdm_vectors *addresses,
                     const bpar_sdm_vectors *values, const uint32_t *weights, long first,
                     int count);
Parcel sdm_parcel_view(const uint32_t *words);
// Whether words from a file are a parcel of writes that the memory could have taken.
bool sdm_parcel_is_sound(const Geometry *geometry, const uint32_t *words, size_t size);

void sdm_sort_positions(uint32_t *positions, long count);
