// Says when it has started, and then smooths a signal until it is killed.
#include <stdio.h>

enum { LENGTH = 100000 };
static double now[LENGTH], next[LENGTH];

int main(void)
{
    for (long step = 0;; step++) {
        for (int i = 1; i < LENGTH - 1; i++)
            next[i] = (now[i - 1] + now[i + 1]) / 2;
        for (int i = 1; i < LENGTH - 1; i++)
            now[i] = next[i] + i % 3;
        if (step == 100) {
            printf("started %g\n", now[LENGTH - 2]);
            fflush(stdout);
        }
    }
}
