// expect: same-output
// Arrays that look like scratch, but whose last contents steer a later loop or an exit.
#include <stdio.h>
#include <stdlib.h>

static double out[300], searched[8], returned[8], checked[8], printed[8];

#define FILL(scratch)                                                                              \
    int m = 1 + i % 8;                                                                             \
    for (int j = 0; j < m; j++) scratch[j] = i + j;                                                \
    for (int j = 0; j < m; j++) out[i] += scratch[j] * scratch[m - 1 - j]

static void say_if_small(void)
{
    for (int k = 0; k < 8; k++) {
        if (returned[k] > 2) return;
    }
    puts("all small");
}

static void check(void)
{
    if (checked[0] < 1) {
        puts("bad");
        exit(0);
    }
}

static void finish(void)
{
    printf("%g %g\n", printed[0], out[77]);
    exit(0);
}

int main(void)
{
    int k;
    for (int i = 0; i < 300; i++) { FILL(searched); }
    for (k = 0; k < 8; k++) {
        if (searched[k] > 2) break;
    }
    printf("%d\n", k);
    for (int i = 0; i < 300; i++) { FILL(returned); }
    say_if_small();
    for (int i = 0; i < 300; i++) { FILL(checked); }
    check();
    for (int i = 0; i < 300; i++) { FILL(printed); }
    finish();
}
