// expect: distributed
// An array that only dead code names, and a counter that has no value before its nest.
#include <stdio.h>

static int fill(int n, double a[n][n])
{
    int i;
    for (i = n - 1; i >= 0; i--)
        for (int j = 0; j < n; j++)
            a[i][j] = i * 0.5 + j;
    return i;
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = 40 * argc;
    double a[n][n], b[n][n], unused[n][n];
    int last = fill(n, a) + fill(n, unused);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int h = 0; h < 5; h++)
                sum += h != 11 ? a[i][h] : unused[j][i];
            b[i][j] = sum + j;
        }
    printf("%d %g %g\n", last, b[1][2], b[n - 1][n - 1]);
    return 0;
}
