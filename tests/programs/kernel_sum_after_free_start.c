// expect: distributed
/* Lanes run the costly start of each body together. What follows must keep its order. */
#include <stdio.h>

enum { N = 700, BINS = 5 };
static double x[N], y[N];
static int counts[BINS];

static int clamp(double v) { return v > -9 && v < 9 ? (int)(v * 100) : 7; }

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i * 7 % 101 / 67.0 - 0.4;
        y[i] = i * 5 % 89 / 31.0;
    }
    long double wide = 0;
    for (int i = 0; i < N; i++) {
        int level = clamp(x[i]) + clamp(y[i]) + 3 * clamp(x[i] * y[i]);
        wide -= level * 0.03125 + x[i];
    }
    double total = 0;
    int last = -1;
    for (int i = 0; i < N; i++) {
        int level = clamp(x[i]) + clamp(y[i]) + 3 * clamp(x[i] * y[i]) + 1000;
        counts[level % BINS]++;
        total += level * x[i];
        last = level;
    }
    printf("%La %a %d %d %d\n", wide, total, last, counts[0], counts[BINS - 1]);
    return 0;
}
