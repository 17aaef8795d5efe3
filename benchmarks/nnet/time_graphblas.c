// Times Graph Challenge inference in SuiteSparse:GraphBLAS, on all the cores that OpenMP is given.
// Usage: time_graphblas MODEL INPUT
#include "measure.h"

#include <GraphBLAS.h>

static void check(GrB_Info outcome)
{
    if (outcome != GrB_SUCCESS)
        bpar_fatal("GraphBLAS failed with status %d", outcome);
}

static GrB_Matrix layer_matrix(const Layer *before, const Layer *layer)
{
    GrB_Matrix matrix;
    check(GrB_Matrix_new(&matrix, GrB_FP32, before->count, layer->count));
    for (int i = 0; i < layer->count; i++) {
        Connections row = layer_connections(layer, i);
        for (int k = 0; k < row.count; k++)
            check(GrB_Matrix_setElement_FP32(matrix, row.weights[k], row.sources[k] - before->first,
                                             i));
    }
    check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    return matrix;
}

static GrB_Matrix input_matrix(Rows *rows)
{
    GrB_Matrix matrix;
    rows_make_dense(rows);
    check(GrB_Matrix_new(&matrix, GrB_FP32, rows->count, rows->width));
    for (long i = 0; i < rows->count * rows->width; i++)
        if (rows->values[i] != 0)
            check(GrB_Matrix_setElement_FP32(matrix, rows->values[i], i / rows->width,
                                             i % rows->width));
    check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    return matrix;
}

typedef struct {
    const Network *network;
    GrB_Matrix *layers, inputs, outputs;
} Run;

// Every layer is square, as in the Challenge.
static void run_all(void *context)
{
    const Run *run = context;
    GrB_Matrix y = run->outputs;
    for (int i = 1; i < network_layer_count(run->network); i++) {
        const Layer *layer = network_layer(run->network, i);
        check(GrB_mxm(y, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP32, i == 1 ? run->inputs : y,
                      run->layers[i], NULL));
        check(GrB_Matrix_apply_BinaryOp2nd_FP32(y, NULL, NULL, GrB_PLUS_FP32, y, layer->bias[0],
                                                NULL));
        check(GrB_Matrix_select_FP32(y, NULL, NULL, GrB_VALUEGT_FP32, y, 0, NULL));
        check(GrB_Matrix_apply_BinaryOp2nd_FP32(y, NULL, NULL, GrB_MIN_FP32, y,
                                                layer->activation.high, NULL));
    }
    check(GrB_Matrix_wait(y, GrB_COMPLETE));
}

static double sum_of_squares(GrB_Matrix y)
{
    double sum = 0;
    check(GrB_Matrix_eWiseMult_BinaryOp(y, NULL, NULL, GrB_TIMES_FP32, y, y, NULL));
    check(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, y, NULL));
    return sum;
}

int main(int count, char **words)
{
    if (count != 3)
        bpar_fatal("usage: time_graphblas MODEL INPUT");
    check(GrB_init(GrB_NONBLOCKING));
    Problem problem = problem_read(words[1], words[2]);
    const Network *network = problem.network;
    g_autofree GrB_Matrix *layers = g_new0(GrB_Matrix, network_layer_count(network));
    for (int i = 1; i < network_layer_count(network); i++)
        layers[i] = layer_matrix(network_layer(network, i - 1), network_layer(network, i));
    Run run = {network, layers, input_matrix(&problem.inputs), NULL};
    check(GrB_Matrix_new(&run.outputs, GrB_FP32, problem.inputs.count, network->output_count));
    // It is given the better of its own choice of storage and compressed rows throughout.
    double seconds = best_seconds(run_all, &run);
    check(GxB_Matrix_Option_set_INT32(run.inputs, GxB_SPARSITY_CONTROL, GxB_SPARSE));
    check(GxB_Matrix_Option_set_INT32(run.outputs, GxB_SPARSITY_CONTROL, GxB_SPARSE));
    seconds = fmin(seconds, best_seconds(run_all, &run));
    print_measurement(&problem, seconds, sum_of_squares(run.outputs));
    problem_clear(&problem);
    check(GrB_finalize());
    return 0;
}
