// Compressive sampling matching pursuit (Needell and Tropp, 2009), for coefficients that are known
// to be positive: candidates are ranked by their signed value.
#include "sdm/decode/problem.h"

#include "common/memory.h"
#include "sdm/decode/tuning.h"
#include "sdm/model/evidence.h"

#include <string.h>

typedef struct {
    const Matrix *matrix;
    const float *sums;
    int length, rows;
    uint32_t *support, *order;
    int size; // of the support
    float *residual, *proxy, *coefficients, *gram, *fitted;
} Pursuit;

static const int8_t *column_of(const Pursuit *pursuit, uint32_t position)
{
    return pursuit->matrix->by_column + (size_t)position * pursuit->matrix->padded_rows;
}

// Adds the columns that fit the residual best, until the support has `size`.
static void widen_support(Pursuit *pursuit, int size, int stride)
{
    float *restrict proxy = memset(pursuit->proxy, 0, pursuit->length * sizeof *proxy);
    for (int row = 0; row < pursuit->rows; row++) {
        const int8_t *restrict signs = pursuit->matrix->by_row + (size_t)row * stride;
        float residual = pursuit->residual[row];
        for (int position = 0; position < pursuit->length; position++)
            proxy[position] += residual * (float)signs[position];
    }
    for (int i = 0; i < pursuit->size; i++)
        proxy[pursuit->support[i]] = -INFINITY;
    sdm_find_largest(proxy, pursuit->length, size - pursuit->size,
                     pursuit->support + pursuit->size);
    pursuit->size = size;
}

// The upper triangle of the normal equations, with their right-hand side as a last column.
static void build_equations(Pursuit *pursuit)
{
    int size = pursuit->size, rows = pursuit->matrix->padded_rows;
    for (int i = 0; i < size; i++) {
        const int8_t *own = column_of(pursuit, pursuit->support[i]);
        float *equation = pursuit->gram + i * (size + 1);
        for (int j = i; j < size; j++) {
            const int8_t *other = column_of(pursuit, pursuit->support[j]);
            int16_t product = 0;
            for (int row = 0; row < rows; row++)
                product = (int16_t)(product + own[row] * other[row]);
            equation[j] = product;
        }
        equation[i] += RIDGE;
        equation[size] = 0;
        for (int row = 0; row < pursuit->rows; row++)
            equation[size] += (float)own[row] * pursuit->sums[row];
    }
}

// The equations are symmetric and positive definite, so elimination needs no pivoting.
static void fit_support(Pursuit *pursuit)
{
    int size = pursuit->size, stride = size + 1;
    build_equations(pursuit);
    for (int k = 0; k < size; k++) {
        float *pivot = pursuit->gram + k * stride;
        pivot[k] = fmaxf(pivot[k], RIDGE);
        for (int i = k + 1; i < size; i++) {
            float *equation = pursuit->gram + i * stride, factor = pivot[i] / pivot[k];
            for (int j = i; j <= size; j++)
                equation[j] -= factor * pivot[j];
        }
    }
    for (int i = size - 1; i >= 0; i--) {
        const float *equation = pursuit->gram + i * stride;
        float rest = equation[size];
        for (int j = i + 1; j < size; j++)
            rest -= equation[j] * pursuit->fitted[j];
        pursuit->fitted[i] = rest / equation[i];
    }
}

// Keeps the largest coefficients, and clears the others. Returns whether the old ones all stayed.
static bool prune_support(Pursuit *pursuit, int size, int old_size)
{
    bool is_same = old_size == size;
    sdm_find_largest(pursuit->fitted, pursuit->size, size, pursuit->order);
    memset(pursuit->coefficients, 0, pursuit->length * sizeof(float));
    memcpy(pursuit->residual, pursuit->sums, pursuit->rows * sizeof(float));
    for (int i = 0; i < size; i++) {
        float coefficient = pursuit->fitted[pursuit->order[i]];
        is_same &= (int)pursuit->order[i] < old_size;
        pursuit->order[i] = pursuit->support[pursuit->order[i]];
        pursuit->coefficients[pursuit->order[i]] = coefficient;
        const int8_t *column = column_of(pursuit, pursuit->order[i]);
        for (int row = 0; row < pursuit->rows; row++)
            pursuit->residual[row] -= coefficient * (float)column[row];
    }
    memcpy(pursuit->support, pursuit->order, size * sizeof *pursuit->support);
    pursuit->size = size;
    return is_same;
}

int sdm_decode_cosamp(const Problem *problem, uint32_t *positions)
{
    const Geometry *geometry = &problem->model->geometry;
    int length = geometry->length, rows = geometry->sums, ones = problem->most_ones;
    int widest = MIN(3 * ones, MIN(rows, length));
    g_autofree uint32_t *indices = ZEROED_NEW(uint32_t, 2 * widest);
    g_autofree float *numbers = ZEROED_NEW(float, rows + 2 * length + widest * (widest + 2));
    Pursuit pursuit = {
        .matrix = &problem->model->matrix,
        .sums = problem->estimates + FIRST_SUM,
        .length = length,
        .rows = rows,
        .support = indices,
        .order = indices + widest,
        .residual = memcpy(numbers, problem->estimates + FIRST_SUM, rows * sizeof(float)),
        .proxy = numbers + rows,
        .coefficients = numbers + rows + length,
        .fitted = numbers + rows + 2 * length,
        .gram = numbers + rows + 2 * length + widest,
    };
    for (int round = 0; round < PURSUIT_ROUNDS; round++) {
        int old_size = pursuit.size;
        widen_support(&pursuit, MIN(old_size + 2 * ones, widest), geometry->padded_length);
        fit_support(&pursuit);
        if (prune_support(&pursuit, ones, old_size) || ones == length)
            break;
    }
    return sdm_pick_ones(problem, pursuit.coefficients, checks_amplitude(problem->estimates) / 2,
                         positions);
}
