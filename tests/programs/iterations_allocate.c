// expect: distributed
/* Work space that each iteration allocates, and allocations that must stay as they are. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 23 };
static double grid[N][N], out[N];

typedef struct {
    double value;
    int place;
} Entry;

static void *checked(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        fprintf(stderr, "no memory\n");
        exit(2);
    }
    return memory;
}

static double *vector(int n) { return (double *)checked(n * sizeof(double)); }

static int solve(int n, double *d)
{
    double *c = malloc(n * sizeof *c);
    if (c == NULL) {
        perror("solve");
        return -1;
    }
    c[0] = 0.25;
    for (int i = 1; i < n; i++) {
        double m = 1 / (4 - c[i - 1]);
        c[i] = m;
        d[i] = (d[i] - d[i - 1]) * m;
    }
    for (int i = n - 2; i >= 0; i--)
        d[i] -= c[i] * d[i + 1];
    free(c);
    return 0;
}

static int copy_bytes(double *to, const double *from, size_t bytes)
{
    for (int i = 0; i < N; i++)
        memcpy(to + i * N, from + i * N, bytes);
    return to[N + 2] == from[N + 2];
}

static void show(void)
{
    for (int i = 0; i < N; i++)
        printf("%a %a\n", out[i], grid[i][i * 7 % N]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            grid[i][j] = (i * 31 + j * 17) % 29 / 7.0;
    for (int i = 0; i < N; i++)
        out[i] = solve(N, grid[i]);
    show();

    /* Each count starts from zero, whatever the last iteration left, and sizes go up and down. */
    int *counts;
    for (int i = 0; i < N; i++) {
        int bins = i * 7 % 11 * 9;
        counts = calloc(bins, sizeof *counts);
        double *spare = vector(N), (*pairs)[2] = malloc(N * sizeof *pairs);
        Entry *entries = checked(N * sizeof *entries);
        assert(spare && pairs);
        for (int j = 0; j < N && bins; j++)
            counts[(int)(grid[i][j] * grid[i][j] * 9) % bins]++;
        for (int j = 0; j < N; j++) {
            entries[j] = (Entry){grid[i][j], j * 5 % N};
            spare[N - 1 - j] = pairs[j][1] = grid[i][j] + j;
        }
        out[i] = spare[entries[i].place] - pairs[i][1] * entries[3].value;
        for (int b = 0; b < bins; b++)
            out[i] += counts[b] * b;
        free(counts), free(spare), free(pairs), free(entries);
    }
    show();

    /* Far more than a stack holds. */
    for (int i = 0; i < N; i++) {
        long size = 3000000;
        double *large = malloc(size * sizeof *large);
        if (!large)
            return 1;
        for (long k = 0; k < size; k += 50000)
            large[k] = k + i;
        out[i] = large[i * 50000];
        free(large);
    }
    show();

    /* These outlive their iterations. */
    double *rows[N], *last = NULL;
    for (int i = 0; i < N; i++) {
        rows[i] = vector(2);
        rows[i][0] = i;
    }
    for (int i = 0; i < N; i++) {
        double *next = vector(1);
        next[0] = rows[i][0] + (last ? last[0] / 2 : 0);
        out[i] = next[0];
        free(last);
        last = next;
    }
    show();
    for (int i = 0; i < N; i++)
        free(rows[i]);
    free(last);

    double *copy = calloc(N * N, sizeof *copy);
    printf("%d", copy_bytes(copy, grid[0], 20));
    printf(" %a", copy[N + 2]);
    printf(" %d\n", copy_bytes(copy, grid[0], 24));
    free(copy);
    return 0;
}
