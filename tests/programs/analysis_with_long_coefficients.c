// expect: same-output
/* isl takes minutes over the cells that the first loop reads, unless it is stopped. */
#include <stdio.h>

enum { M = 62, P = 16, Q = 9, R = 15 };
static double g[M];
static unsigned short pick[M];

static void step(const int *d)
{
    for (int i = 0; i < M; i++) {
        g[i] = i > 2 ? d[((i + 1 < P - 1 ? i + 1 : P - 1) * Q + pick[i]) * R + i / 5] : g[i];
        g[i] = g[i] - d[(((i + 2) % P) * Q + Q / 2) * R + (i + 2) % R] * 0.03125;
    }
}

int main(void)
{
    static int d[P * Q * R];
    for (int i = 0; i < P * Q * R; i++)
        d[i] = i % 37;
    step(d);
    printf("%a %a\n", g[0], g[M - 1]);
    return 0;
}
