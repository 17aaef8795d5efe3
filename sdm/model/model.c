#include "sdm/model/model.h"

void sdm_model_init(Model *model, const Geometry *geometry, CellRange range, double room)
{
    *model = (Model){.geometry = *geometry};
    if (geometry->is_compressed)
        sdm_matrix_init(&model->matrix, geometry);
    sdm_selectors_init(&model->selectors, geometry, range);
    sdm_cells_init(&model->cells, geometry, range.count, room);
    for (int count = 1; count <= MOST_NARROW_COUNT; count++) {
        model->weights[count][TOTAL_MEAN] = UNIT_WEIGHT / count;
        model->weights[count][TOTAL_LIGHT] =
            geometry->is_compressed ? UNIT_WEIGHT / (count * count * count) : 1;
    }
}

void sdm_model_clear(Model *model)
{
    sdm_matrix_clear(&model->matrix);
    sdm_selectors_clear(&model->selectors);
    sdm_cells_clear(&model->cells);
}
