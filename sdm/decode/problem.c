#include "sdm/decode/problem.h"

#include "sdm/model/parcel.h"

void sdm_find_largest(const float *values, int count, int wanted, uint32_t *indices)
{
    for (int i = 0; i < count; i++) {
        if (i >= wanted && values[i] <= values[indices[wanted - 1]])
            continue;
        int place = MIN(i, wanted - 1);
        for (; place > 0 && values[indices[place - 1]] < values[i]; place--)
            indices[place] = indices[place - 1];
        indices[place] = i;
    }
}

int sdm_pick_ones(const Problem *problem, const float *coefficients, float threshold,
                  uint32_t *positions)
{
    int ones = problem->most_ones;
    sdm_find_largest(coefficients, problem->model->geometry.length, ones, positions);
    while (ones > problem->fewest_ones && coefficients[positions[ones - 1]] <= threshold)
        ones--;
    sdm_sort_positions(positions, ones);
    return ones;
}
