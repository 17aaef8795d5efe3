// matmul.c, written directly in MPI, with OpenBLAS on each rank.
//
// Ranks form a 2-D grid and take the panels of a product in Cannon's skewed order, so that in each
// step every rank sends one panel of each factor. The next panels travel while OpenBLAS multiplies
// the present ones. The number of ranks must be a power of two, and its root must divide N.
#include "problem.h"

#include <cblas.h>
#include <mpi.h>

typedef struct {
    int rows, columns; // of ranks; rows is a multiple of columns
    int row, column;
    int height, width; // of a block. A panel of the left factor is `height` square.
    MPI_Datatype left_panel;
    double *left[2], *right[2];
} Grid;

static Grid own_grid(long n)
{
    int ranks, rank, shape[2] = {0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Dims_create(ranks, 2, shape);
    if (shape[0] % shape[1] || n % shape[0]) {
        fprintf(stderr, "a grid of %d by %d ranks does not suit N = %ld\n", shape[0], shape[1], n);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    Grid grid = {shape[0],        shape[1],          rank / shape[1],
                 rank % shape[1], (int)n / shape[0], .width = (int)n / shape[1]};
    MPI_Type_vector(grid.height, grid.height, grid.width, MPI_DOUBLE, &grid.left_panel);
    MPI_Type_commit(&grid.left_panel);
    for (int i = 0; i < 2; i++) {
        grid.left[i] = new_doubles((long)grid.height * grid.height);
        grid.right[i] = new_doubles((long)grid.height * grid.width);
    }
    return grid;
}

static int rank_at(const Grid *grid, int row, int column)
{
    row = (row % grid->rows + grid->rows) % grid->rows;
    return row * grid->columns + (column % grid->columns + grid->columns) % grid->columns;
}

// In step s, the rank at (r, c) uses panel (r + c * ratio + s) mod rows.
static void fetch(const Grid *grid, const double *a, const double *b, int step,
                  MPI_Request *requests)
{
    int ratio = grid->rows / grid->columns, row = grid->row, column = grid->column;
    int across = (row + step) / ratio, down = column * ratio + step;
    int square = grid->height * grid->height, block = grid->height * grid->width;
    MPI_Irecv(grid->left[step % 2], square, MPI_DOUBLE, rank_at(grid, row, column + across), 0,
              MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(grid->right[step % 2], block, MPI_DOUBLE, rank_at(grid, row + down, column), 1,
              MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(a + (long)((row + step) % ratio) * grid->height, 1, grid->left_panel,
              rank_at(grid, row, column - across), 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(b, block, MPI_DOUBLE, rank_at(grid, row - down, column), 1, MPI_COMM_WORLD,
              &requests[3]);
}

static void multiply(const Grid *grid, const double *a, const double *b, double *c)
{
    MPI_Request requests[4];
    fetch(grid, a, b, 0, requests);
    for (int step = 0; step < grid->rows; step++) {
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        if (step + 1 < grid->rows)
            fetch(grid, a, b, step + 1, requests);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, grid->height, grid->width,
                    grid->height, 1, grid->left[step % 2], grid->height, grid->right[step % 2],
                    grid->width, step > 0, c, grid->width);
    }
}

// The sum of the two weights times an element's global row and column.
static long position(const Grid *grid, long element, long row_weight, long column_weight)
{
    return row_weight * ((long)grid->row * grid->height + element / grid->width) +
           column_weight * ((long)grid->column * grid->width + element % grid->width);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    Grid grid = own_grid(argument(count, arguments, 1));
    long elements = (long)grid.height * grid.width, checksum = 0;
    double *a = new_doubles(4 * elements), *b = a + elements, *ab = b + elements;
    double *aba = ab + elements;

    double seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = now();
        for (long i = 0; i < elements; i++) {
            a[i] = small_whole(position(&grid, i, 3, 5));
            b[i] = small_whole(position(&grid, i, 7, 1));
        }
        multiply(&grid, a, b, ab);
        multiply(&grid, ab, a, aba);
        MPI_Barrier(MPI_COMM_WORLD);
        seconds = now() - start;
    }

    for (long i = 0; i < elements; i++)
        checksum += weighted(aba[i], position(&grid, i, 1, 2));
    MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (grid.row == 0 && grid.column == 0)
        print_result(seconds, checksum);
    free(a);
    for (int i = 0; i < 2; i++) {
        free(grid.left[i]);
        free(grid.right[i]);
    }
    MPI_Finalize();
    return 0;
}
