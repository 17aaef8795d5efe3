// A loop from Bagliy, Krivosheev and Steinberg (2022, doi 10.20948/abrau-2022-17). Placing b two
// elements ahead of a lets the first statement run with no transfer. The second is a recurrence.
// Try `bpar --explain recurrence.c`.
#include <stdio.h>

#define N 1200

static int a[N], b[N + 2], c[N] = {5};

int main(void)
{
    for (int i = 0; i < N + 2; i++)
        b[i] = i % 7;

    for (int i = 1; i < N; i++) {
        a[i] = b[i + 2];
        c[i] = c[i - 1];
    }

    long sum = 0;
    for (int i = 1; i < N; i++)
        sum += (long)a[i] * i;
    printf("%ld %d\n", sum, c[1]);
    return 0;
}
