// Scatters embers of random heat over a plate, and lets the heat spread.
// Usage: embers [n] [steps]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double glow(double heat)
{
    double sum = 0;
    for (int k = 1; k <= 12; k++)
        sum += exp(-k * heat) / k;
    return sum;
}

static void spread(int n, double (*a)[n], double (*b)[n])
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            b[i][j] = (a[i][j] + a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 5;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1500;
    int steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 20;
    double(*u)[n] = calloc(n, sizeof *u), (*v)[n] = calloc(n, sizeof *v);
    if (!u || !v)
        abort();

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i][j] = glow(drand48() < 0.5 ? 10 * drand48() : 0);

    for (int t = 0; t < steps; t++) {
        spread(n, u, v);
        spread(n, v, u);
    }
    printf("the middle is at %.6f\n", u[n / 2][n / 2]);
    free(u);
    free(v);
    return 0;
}
