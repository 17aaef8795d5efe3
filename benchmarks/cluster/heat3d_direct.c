// heat3d.c, written directly in MPI.
//
// Ranks form a 2-D grid of pencils, so that rows stay long and no face has to be gathered element
// by element. Each step sends four faces, sweeps the inside in cache
// blocks while they travel, and then finishes the rim.
#include "problem.h"

#include <mpi.h>

enum { CACHE_BYTES = 256 << 10, REQUESTS = 8 };

typedef struct {
    MPI_Comm grid;
    long first[2], width[2]; // the global index of the halo, and the planes and rows inside it
    long row, plane;         // strides
    int peers[2][2];
    MPI_Datatype faces[2];
} Pencil;

static void describe_faces(Pencil *pencil)
{
    MPI_Type_contiguous((int)(pencil->width[1] * pencil->row), MPI_DOUBLE, &pencil->faces[0]);
    MPI_Type_vector((int)pencil->width[0], (int)pencil->row, (int)pencil->plane, MPI_DOUBLE,
                    &pencil->faces[1]);
    for (int dim = 0; dim < 2; dim++) {
        MPI_Type_commit(&pencil->faces[dim]);
        MPI_Cart_shift(pencil->grid, dim, 1, &pencil->peers[dim][0], &pencil->peers[dim][1]);
    }
}

static Pencil own_pencil(long n)
{
    Pencil pencil = {0};
    int ranks, rank, shape[2] = {0, 0}, place[2];
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, shape);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, (int[]){0, 0}, 0, &pencil.grid);
    MPI_Comm_rank(pencil.grid, &rank);
    MPI_Cart_coords(pencil.grid, rank, 2, place);
    for (int dim = 0; dim < 2; dim++) {
        pencil.first[dim] = (n - 2) * place[dim] / shape[dim];
        pencil.width[dim] = (n - 2) * (place[dim] + 1) / shape[dim] - pencil.first[dim];
    }
    pencil.row = n;
    pencil.plane = n * (pencil.width[1] + 2);
    describe_faces(&pencil);
    return pencil;
}

static double *new_field(const Pencil *pencil)
{
    double *field = new_doubles((pencil->width[0] + 2) * pencil->plane), *cell = field;
    for (long i = 0; i < pencil->width[0] + 2; i++)
        for (long j = 0; j < pencil->width[1] + 2; j++)
            for (long k = 0; k < pencil->row; k++)
                *cell++ = first_temperature(pencil->first[0] + i, pencil->first[1] + j, k);
    return field;
}

static void start_faces(const Pencil *pencil, double *field, MPI_Request *request)
{
    for (int dim = 0; dim < 2; dim++)
        for (int side = 0; side < 2; side++) {
            int peer = pencil->peers[dim][side];
            long stride = dim ? pencil->row : pencil->plane;
            double *rim = field + pencil->plane + pencil->row;
            rim += side * (pencil->width[dim] - 1) * stride;
            double *halo = rim + (side ? stride : -stride);
            MPI_Irecv(halo, 1, pencil->faces[dim], peer, 0, pencil->grid, request++);
            MPI_Isend(rim, 1, pencil->faces[dim], peer, 0, pencil->grid, request++);
        }
}

static void diffuse_row(const Pencil *pencil, const double *restrict from, double *restrict to)
{
    long row = pencil->row, plane = pencil->plane;
    for (long k = 1; k < row - 1; k++)
        to[k] = from[k] + 0.1 * (from[k - plane] + from[k + plane] + from[k - row] + from[k + row] +
                                 from[k - 1] + from[k + 1] - 6 * from[k]);
}

typedef struct {
    long first, last;
} Range;

// Three planes of a block of rows stay in the cache.
static void sweep(const Pencil *pencil, const double *from, double *to, Range planes, Range rows)
{
    long block = CACHE_BYTES / (3 * pencil->row * (long)sizeof(double)) + 1;
    for (long start = rows.first; start <= rows.last; start += block)
        for (long i = planes.first; i <= planes.last; i++)
            for (long j = start; j < start + block && j <= rows.last; j++) {
                long offset = i * pencil->plane + j * pencil->row;
                diffuse_row(pencil, from + offset, to + offset);
            }
}

static void step(const Pencil *pencil, double *from, double *to)
{
    long planes = pencil->width[0], rows = pencil->width[1];
    Range inner_planes = {2, planes - 1};
    MPI_Request faces[REQUESTS];
    start_faces(pencil, from, faces);
    sweep(pencil, from, to, inner_planes, (Range){2, rows - 1});
    MPI_Waitall(REQUESTS, faces, MPI_STATUSES_IGNORE);
    sweep(pencil, from, to, (Range){1, 1}, (Range){1, rows});
    sweep(pencil, from, to, (Range){planes, planes}, (Range){1, rows});
    sweep(pencil, from, to, inner_planes, (Range){1, 1});
    sweep(pencil, from, to, inner_planes, (Range){rows, rows});
}

static long checksum_of(const Pencil *pencil, const double *field)
{
    long checksum = 0;
    for (long i = 1; i <= pencil->width[0]; i++)
        for (long j = 1; j <= pencil->width[1]; j++)
            for (long k = 1; k < pencil->row - 1; k++)
                checksum += weighted(field[i * pencil->plane + j * pencil->row + k] * 1e6,
                                     pencil->first[0] + i + 2 * (pencil->first[1] + j) + 3 * k);
    MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_LONG, MPI_SUM, pencil->grid);
    return checksum;
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    long steps = argument(count, arguments, 2);
    Pencil pencil = own_pencil(argument(count, arguments, 1));
    double *fields[] = {new_field(&pencil), new_field(&pencil)};

    double seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(pencil.grid);
        double start = now();
        for (long t = 0; t < steps; t++)
            step(&pencil, fields[t % 2], fields[1 - t % 2]);
        MPI_Barrier(pencil.grid);
        seconds = now() - start;
    }

    long checksum = checksum_of(&pencil, fields[0]);
    if (pencil.first[0] == 0 && pencil.first[1] == 0)
        print_result(seconds, checksum);
    free(fields[0]);
    free(fields[1]);
    MPI_Finalize();
    return 0;
}
