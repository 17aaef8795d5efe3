// expect: distributed
// Loops whose iterations depend on each other, and that are still tuned or shared.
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

static double relax(int n, double (*u)[n])
{
    double change = 0;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double old = u[i][j];
            u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
            change = fmax(change, fabs(u[i][j] - old));
        }
    return change;
}

static void relax_nine_points(int n, int sweeps, double (*u)[n])
{
    for (int t = 0; t < sweeps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = (u[i - 1][j + 1] + u[i - 1][j - 1] + u[i][j - 1] + u[i + 1][j - 1] + u[i + 1][j + 1]) / 5;
}

static void substitute(int n, double (*lower)[n], double *x)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) x[i] -= lower[i][j] * x[j];
        x[i] /= n + lower[i][i];
    }
}

static void factorise(int n, double (*a)[n])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
            a[i][j] /= n + a[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
    }
}

static void best_splits(int n, int (*cost)[n])
{
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            if (cost[i][j - 1] + 1 > cost[i][j]) cost[i][j] = cost[i][j - 1] + 1;
            for (int k = i + 1; k < j; k++)
                cost[i][j] = cost[i][j] > cost[i][k] + cost[k + 1][j] ? cost[i][j] : cost[i][k] + cost[k + 1][j];
        }
}

static void sweep_columns(int n, double (*u)[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++) u[i][j] += u[i][j - 1] / 3;
    for (int j = 0; j < n; j++) {
        for (int i = 1; i < n; i++) u[i][j] += u[i - 1][j] / 3;
        for (int i = n - 2; i >= 0; i--) u[i][j] -= u[i + 1][j] / 3;
    }
}

static void solve_tridiagonal(int n, double *right)
{
    double upper[n], solved[n + 1];
    upper[0] = 0.25;
    solved[0] = right[0] / 4;
    for (int k = 1; k < n; k++) {
        upper[k] = 1 / (4 - upper[k - 1]);
        solved[k] = (right[k] - solved[k - 1]) * upper[k];
    }
    solved[n] = 0;
    for (int k = n - 1; k >= 0; k--) right[k] = solved[k] -= upper[k] * solved[k + 1];
}

int main(void)
{
    for (int n = 2; n < 200; n = 3 * n + 3) {
        double(*a)[n] = (void *)noise(n * n), *x = noise(n);
        int(*cost)[n] = malloc(n * sizeof *cost);
        if (!cost) return 1;
        printf("%.17g\n", relax(n, a));
        relax_nine_points(n, 3, a);
        substitute(n, a, x);
        show("solved", x, n * sizeof *x);
        factorise(n, a);
        sweep_columns(n, a);
        for (int i = 0; i < n; i++) solve_tridiagonal(n, a[i]);
        show("factors", a, n * sizeof *a);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) cost[i][j] = (i * 7 + j * j) % 23 - 11;
        best_splits(n, cost);
        show("splits", cost, n * sizeof *cost);
        free(a), free(x), free(cost);
    }
    return 0;
}
