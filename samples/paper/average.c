// A loop from Bagliy, Krivosheev and Steinberg (2022, doi 10.20948/abrau-2022-17). Once x is
// placed, the average takes two cyclic transfers, each of one element across each block boundary.
// Try `bpar --explain average.c`.
#include <stdio.h>

#define N 1200

static double x[N], y[N];

int main(void)
{
    for (int j = 0; j < N; j++)
        x[j] = j % 7;

    for (int j = 1; j < N - 1; j++)
        y[j] = (x[j - 1] + x[j] + x[j + 1]) / 3;

    // An integer sum needs no element of y to move.
    long thirds = 0;
    for (int j = 1; j < N - 1; j++)
        thirds += (long)(3 * y[j] + 0.5) * j;
    printf("%ld\n", thirds);
    return 0;
}
