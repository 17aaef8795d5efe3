// Decoding by linear programming, on CLP:
//
//     minimise sum(over + under)  with  A x + over - under = y / amplitude,  0 <= x <= 1,
//
// and sum(x) a number of ones that a stored vector has. A reading is noisy under load, so A x = y
// alone would have no sparse solution.
#include "sdm/decode/problem.h"

#include "common/memory.h"
#include "sdm/model/evidence.h"

#include <Clp_C_Interface.h>
#include <float.h>

// The columns are x, then `over` and `under` of each row. The last row counts the ones.
static void load_program(Clp_Simplex *program, const Model *model, const double *lowest,
                         const double *highest)
{
    int length = model->geometry.length, rows = model->geometry.sums, columns = length + 2 * rows;
    CoinBigIndex count = 0, entries = length * (rows + 1) + 2 * rows;
    g_autofree CoinBigIndex *starts = ZEROED_NEW(CoinBigIndex, columns + 1);
    g_autofree int *indices = ZEROED_NEW(int, entries);
    g_autofree double *values = ZEROED_NEW(double, entries);
    g_autofree double *bounds = ZEROED_NEW(double, columns);
    g_autofree double *costs = ZEROED_NEW(double, columns);
    for (int column = 0; column < columns; column++) {
        bool is_slack = column >= length;
        starts[column] = count;
        bounds[column] = is_slack ? DBL_MAX : 1;
        costs[column] = is_slack;
        if (is_slack) {
            indices[count] = (column - length) / 2;
            values[count++] = (column - length) % 2 ? -1 : 1;
            continue;
        }
        const int8_t *signs = model->matrix.by_column + (size_t)column * model->matrix.padded_rows;
        for (int row = 0; row <= rows; row++) {
            indices[count] = row;
            values[count++] = row < rows ? signs[row] : 1;
        }
    }
    starts[columns] = count;
    Clp_loadProblem(program, columns, rows + 1, starts, indices, values, NULL, bounds, costs,
                    lowest, highest);
}

// Each problem starts afresh: an inherited basis would make the answer depend on the one before.
int sdm_decode_linear(const Problem *problem, uint32_t *positions)
{
    int length = problem->model->geometry.length, rows = problem->model->geometry.sums;
    float amplitude = checks_amplitude(problem->estimates);
    if (amplitude == 0)
        return 0;
    g_autofree double *lowest = ZEROED_NEW(double, rows + 1);
    g_autofree double *highest = ZEROED_NEW(double, rows + 1);
    for (int row = 0; row < rows; row++)
        lowest[row] = highest[row] = problem->estimates[FIRST_SUM + row] / amplitude;
    lowest[rows] = problem->fewest_ones;
    highest[rows] = problem->most_ones;

    Clp_Simplex *program = Clp_newModel();
    Clp_setLogLevel(program, 0);
    Clp_scaling(program, 0);
    load_program(program, problem->model, lowest, highest);
    Clp_dual(program, 0);
    const double *solution = Clp_primalColumnSolution(program);
    g_autofree float *coefficients = ZEROED_NEW(float, length);
    for (int position = 0; position < length; position++)
        coefficients[position] = (float)solution[position];
    Clp_deleteModel(program);
    return sdm_pick_ones(problem, coefficients, 0.5f, positions);
}
