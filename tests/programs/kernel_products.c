// expect: distributed
// Matrix products in the loop orders and with the temporaries that people use.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const char *name, const void *data, size_t bytes)
{
    unsigned long long hash = 14695981039346656037ULL;
    for (size_t k = 0; k < bytes; k++) hash = (hash ^ ((const unsigned char *)data)[k]) * 1099511628211ULL;
    printf("%s %016llx\n", name, hash);
}

static double *noise(size_t count)
{
    double *values = malloc(count * sizeof *values);
    if (!values) exit(1);
    for (size_t k = 0; k < count; k++) values[k] = rand() % 2001 / 1000.0 - 1;
    return values;
}

static void by_rows(size_t n, size_t m, const double *a, const double *b, double *c)
{
    memset(c, 0, n * n * sizeof *c);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < m; k++) {
            double scaled = 0.3 * a[i * m + k];
            for (size_t j = 0; j < n; j++) c[i * n + j] += scaled * b[k * n + j];
        }
}

static void distances(int n, int m, const double *a, double *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = 0; k < m; k++) {
                double d = a[i * m + k] - a[j * m + k];
                sum += d * d;
            }
            c[i * n + j] = c[j * n + i] = sum;
        }
}

static void batch(int count, int n, double (*a)[n][n], double (*b)[n], double (*c)[n][n])
{
    for (int q = 0; q < count; q++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < n; k++) c[q][i][j] -= a[q][k][i] * b[j][k];
}

static void triangular_in_place(int n, double (*a)[n], double (*b)[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            for (int k = i + 1; k < n; k++) b[i][j] += a[k][i] * b[k][j];
            b[i][j] /= n;
        }
}

// More rows than a panel has, a depth that starts below zero, and totals that are not the output.
static void tall_and_narrow(void)
{
    enum { ROWS = 1190, COLUMNS = 11, REACH = 270 };
    static short signal[ROWS + 2 * REACH];
    static signed char filters[2 * REACH][COLUMNS], response[ROWS][COLUMNS];
    for (int i = 0; i < ROWS + 2 * REACH; i++) signal[i] = rand() % 2001 - 1000;
    for (int k = 0; k < 2 * REACH; k++)
        for (int j = 0; j < COLUMNS; j++) filters[k][j] = rand() % 201 - 100;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            int sum = i - j;
            for (int k = -REACH; k < REACH; k++) sum += signal[i + REACH + k] * filters[k + REACH][j];
            response[i][j] = sum % 101;
        }
    show("tall", response, sizeof response);
}

int main(void)
{
    for (int n = 3; n < 120; n = 2 * n + 1) {
        int m = n + 14;
        double *a = noise(3 * n * m), *b = noise(n * m), *c = noise(3 * n * n);
        by_rows(n, m, a, b, c);
        show("by rows", c, n * n * sizeof *c);
        distances(n, m, a, c);
        show("distances", c, n * n * sizeof *c);
        batch(3, n, (void *)a, (void *)b, (void *)c);
        show("batch", c, 3 * n * n * sizeof *c);
        triangular_in_place(n, (void *)a, (void *)b);
        show("triangular", b, n * n * sizeof *b);
        free(a), free(b), free(c);
    }
    // Depths of just one layer, of one term more, and of several layers.
    for (int m = 512; m < 1500; m = m == 512 ? 513 : 2 * m + 77) {
        enum { N = 45 };
        double *a = noise(N * m), *b = noise(N * m), *c = noise(N * N);
        by_rows(N, m, a, b, c);
        show("deep by rows", c, N * N * sizeof *c);
        distances(N, m, a, c);
        show("deep distances", c, N * N * sizeof *c);
        free(a), free(b), free(c);
    }
    tall_and_narrow();
    return 0;
}
