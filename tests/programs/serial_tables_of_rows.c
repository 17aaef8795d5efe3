// expect: distributed
// Tables of rows that are ragged, uneven in memory, shared, freed in part, and read by serial loops.
#include <stdio.h>
#include <stdlib.h>

enum { N = 41, WIDE = 150 };

static double **new_rows(int n, int m)
{
    double **rows = malloc(n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = calloc(m, sizeof **rows);
    return rows;
}

static void fill(int n, int m, double **a)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i][j] = a[i][j] * 0.5 + (i * 7 + j) % 13;
}

static unsigned long digest(int first, int n, int m, double **a)
{
    unsigned long hash = 0;
    for (int i = first; i < n; i++)
        for (int j = 0; j < m; j++)
            hash = hash * 31 + (unsigned long)(a[i][j] * 16) + (unsigned long)rand() % 2;
    return hash;
}

// The first row is too short for the only column that is read.
static void ragged(int n)
{
    double **a = malloc(n * sizeof *a), *last = calloc(n, sizeof *last);
    int *length = malloc(n * sizeof *length);
    for (int i = 0; i < n; i++) {
        length[i] = i % 3 ? WIDE : 20;
        a[i] = calloc(length[i], sizeof **a);
        a[i][length[i] - 1] = i;
    }
    for (int i = 0; i < n; i++)
        if (length[i] == WIDE)
            last[i] = a[i][WIDE - 1];
    printf("ragged %g %g\n", last[n - 1], last[n - 3]);
}

static void masked_cube(int n, int short_plane)
{
    double ***u = malloc(n * sizeof *u);
    int *rows = malloc(n * sizeof *rows);
    for (int i = 0; i < n; i++) {
        rows[i] = i == short_plane ? n / 2 : n;
        u[i] = new_rows(rows[i], n);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n + 2; j++)
            for (int k = 0; k < n; k++)
                if (j < rows[i])
                    u[i][j][k] += i + 2 * j + 3 * k;
    unsigned long hash = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < rows[i]; j++)
            hash = hash * 31 + (unsigned long)u[i][j][(i + j) % n] + (unsigned long)rand() % 2;
    printf("cube %lx\n", hash);
}

// The second table has the first one's rows in another order, and one row of a flat array.
static void shared_rows(int n)
{
    double **a = new_rows(n, n), **b = malloc(n * sizeof *b), *flat = malloc(n * n * sizeof *flat);
    for (int i = 0; i < n; i++)
        b[i] = i == 5 ? flat + (n - 1) * n : a[i * 7 % n];
    fill(n, n, a);
    for (int i = 0; i < n * n; i++)
        flat[i] = i % 17;
    printf("shared %lx\n", digest(0, n, n, b));
    fill(n, n, b);
    for (int i = 1; i < n; i++)
        a[i][3] += a[i - 1][3] + rand() % 2;
    fill(n, n, b);
    printf("shared %lx\n", digest(0, n, n, a));
}

static void freed_in_part(int n)
{
    double **a = new_rows(n, WIDE);
    fill(n, WIDE, a);
    for (int i = n - 2; i > n / 2 + 3; i--)
        free(a[i]);
    free(a[n / 2]);
    printf("freed %g %g\n", a[n - 1][7], a[n / 2 + 1][7]);
    for (int i = n / 2 + 4; i < n - 1; i++)
        a[i] = calloc(WIDE, sizeof **a);
    a[n / 2] = calloc(WIDE, sizeof **a);
    fill(n, WIDE, a);
    for (int i = n - 9; i < n - 4; i++)
        free(a[i]);
    fill(n - 9, WIDE, a);
    printf("freed %lx", digest(n - 4, n, WIDE, a));
    printf(" %lx\n", digest(0, n - 9, WIDE, a));
}

int main(int argc, char **argv)
{
    (void)argv;
    ragged(N * argc);
    masked_cube(N * argc, -1);
    masked_cube(N * argc, 0);
    masked_cube(N * argc, N - 2);
    shared_rows(N * argc);
    freed_in_part(N * argc);
    return 0;
}
