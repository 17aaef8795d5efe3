// expect: distributed
/* Searches that keep only a position, with ties, NaN, and ranges that are empty. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 37 };
static int grid[N][N];
int chosen;

static size_t lowest(const double *a, size_t n, size_t best)
{
    for (size_t i = 0; i < n; i++)
        if (a[best] >= a[i])
            best = i;
    return best;
}

static int pivot(int n, double (*a)[n], int k)
{
    int p, i;
    for (p = k, i = k + 1; i < n; i++)
        if (fabs(a[i][k]) > fabs(a[p][k]))
            p = i;
    return p;
}

int main(void)
{
    double *x = malloc(N * sizeof *x), (*a)[N] = malloc(N * sizeof *a), sum = 0;
    unsigned char *bytes = malloc(N);
    for (int i = 0; i < N; i++) {
        x[i] = i == 11 ? NAN : i * 7 % 10;
        bytes[i] = i * 50 % 200;
        for (int j = 0; j < N; j++)
            a[i][j] = grid[i][j] = (i * 13 + j * 29 + 5) % 41 - 20;
    }
    printf("%zu %zu %zu\n", lowest(x, N, 3), lowest(x, N, 11), lowest(NULL, 0, 5));
    for (int k = 0; k < N; k++)
        printf("%d ", pivot(N, a, k));
    int low = 4, row = 0, column = 0;
    for (int i = 0; i < N; i++) {
        if (bytes[i] > bytes[chosen])
            chosen = i;
        if (x[i] < x[low])
            low = i;
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (grid[i][j] > grid[row][column])
                row = i, column = j;
    printf("%d %d %d %d\n", chosen, low, row, column);

    /* The element changes, the position is not the rival's, or something else reads it. */
    low = 0;
    for (int i = 1; i < N; i++) {
        if (bytes[i] > bytes[low])
            low = i;
        bytes[i] /= 2;
    }
    printf("%d", low);
    for (int i = 1; i < N; i++)
        if (x[i] > x[low])
            low = i - 1;
    printf(" %d", low);
    for (int i = 0; i < N; i++) {
        if (x[i] < x[low])
            low = i;
        sum += low;
    }
    printf(" %d %g\n", low, sum);
    free(x), free(a), free(bytes);
    return 0;
}
