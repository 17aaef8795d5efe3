// All that one rank holds of a memory. Back ends work on these arrays, or on copies of them.
#pragma once

#include "sdm/model/cells.h"
#include "sdm/model/code.h"
#include "sdm/model/reading.h"
#include "sdm/model/selectors.h"

// What has been written, as far as decoding needs to know.
typedef struct {
    uint64_t writes;
    uint64_t foreign_writes; // whose value was not their address
    uint64_t weight;
    uint32_t fewest_ones, most_ones; // of the values
} History;

typedef struct {
    Geometry geometry;
    Matrix matrix; // of CS-SDM only
    Selectors selectors;
    Cells cells;
    int32_t weights[MOST_NARROW_COUNT + 1][TOTALS]; // of a row in each total, by its count
} Model;

// `room` is the bytes of memory that the cells may take.
void sdm_model_init(Model *model, const Geometry *geometry, CellRange range, double room);
void sdm_model_clear(Model *model);
