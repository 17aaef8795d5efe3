// expect: distributed
// Macros hide statements, loop headers and calls of free, and jumps land in the middle of things.
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 2003
#define FAST register
#define EACH(i) for (i = 0; i < N; i++)
#define UNTIL(done) while (!(done))
#define POKE_BOTH a[N - 1] += 1; b[N - 2] += 2
#define TWICE(statement) do { statement; printf("%a\n", a[N - 1]); statement; } while (0)
#define OPEN { double saved = a[N - 3];
#define CLOSE b[N - 3] = saved + a[N - 3]; }
#define NEW(n) malloc((n) * sizeof(double))
#define DROP(p) free(p);

static double a[N], b[N];
static jmp_buf escape;

static void stir(double *v)
{
    FAST int i;
    EACH(i) v[i] = v[i] * 0.5 + i % 5 + 1;
}

static void show(int line)
{
    printf("%d: %a %a %a %a\n", line, a[N - 1], a[N - 3], b[N - 2], b[N - 3]);
}

static void enter_midway(int n)
{
    stir(a);
    if (n % 2)
        goto middle;
    while (n > 0) {
        a[N - n] += 1;
    middle:
        a[N - n] *= 2;
        n--;
    }
}

static void unrolled(int n)
{
    double *to = b + N - n;
    stir(b);
    switch (n % 2) {
    case 0:
        do {
            *to++ += 1;
            /* fall through */
        case 1:
            *to++ += 2;
        } while (to < b + N);
    }
}

static void choose(int k)
{
    int i;
    switch (k) {
    case 0:
        EACH(i) a[i] += 1;
        /* fall through */
    case 1 ... 2:
        b[N - 2] = a[N - 1];
        break;
    default:
    again:
        stir(a);
        a[N - 1] -= 1;
        if (k-- > 3)
            goto again;
    }
}

static void leave_by_force(void)
{
    stir(b);
    longjmp(escape, 1);
}

static void computed(int k)
{
    static void *const places[] = {&&first, &&second};
    stir(a);
    goto *places[k];
first:
    stir(a);
second:
    a[N - 1] += 5;
}

static void run(void)
{
    int i;
    stir(a);
    if (a[N - 1] < 0) POKE_BOTH;
    stir(b);
    POKE_BOTH; show(__LINE__);
    TWICE(stir(a));
    UNTIL(a[N - 1] > 5.99) stir(a);
    OPEN
    EACH(i) a[i] += b[i];
    CLOSE
    show(__LINE__);
    if (N > 1)
#pragma GCC unroll 2
        for (i = 0; i < N; i++) b[i] += a[i];
    else if (b[N - 1] > 0) stir(b); else a[0] = 1;
    assert(b[N - 1] > 0);
    for (int k = 0; k < 5; k++) {
        enter_midway(k + 1), unrolled(k + 1), choose(k), computed(k % 2);
        double *scratch = NEW(N);
        EACH(i) scratch[i] = a[i] + k;
        b[N - 3] += ({ double last = scratch[N - 1]; stir(scratch); last + scratch[N - 1]; });
        DROP(scratch);
        show(__LINE__);
    }
}

int main(void)
{
    run();
    if (!setjmp(escape))
        leave_by_force();
    show(__LINE__);
    return 0;
}
