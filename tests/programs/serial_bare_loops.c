// expect: distributed
// Loops around tiny nests, which go on in copies without launches under `auto`.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define SMALL 30
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define HERE __LINE__
#define UNTIL(condition) while (!(condition))
#define DROP(pointer) free(pointer)

enum { LARGE = 1 << 18 };

struct vector {
    int length;
    double *items;
};

static double later(int n, const double *x);
static double x[LARGE], y[LARGE];
static int last_line;
static const char *last_function;

static void blend(int n, const double *from, double *to)
{
    assert(n > 0);
    last_function = __func__;
    last_line += HERE;
#ifdef NEVER
    puts("never");
#else
    EACH(i, n) to[i] = 0.5 * to[i] + 0.25 * from[i] + i % 3;
#endif
}

static int counted(int n, double *to)
{
    static int calls;
    EACH(i, n) to[i] += 1;
    return ++calls;
}

double *halve(const struct vector *v)
{
    if (!v->length)
        goto done;
    EACH(i, v->length) v->items[i] /= 2;
done:
    return v->items;
}

static void scale(const struct vector *v)
{
    EACH(i, v->length) v->items[i] *= 0.75;
}

static void exits_and_jumps(int n)
{
    int turn = 0;
    for (; turn < 50; turn++) {
        if (turn % 3 == 0)
            continue;
        blend(n, x + turn, y);
        switch (turn % 4) {
        case 1:
            break;
        default:
            blend(n, y, x);
        }
        if (turn == 40)
            break;
    }
    while (turn-- > 20)
        if (later(n, y) > 0)
            blend(n, x, y);
        else
            goto out;
    do {
        double sum = later(n, x);
        blend(n, y, x);
        last_line += HERE + (int)sum;
    } while (++turn < HERE && later(n, x) > 0);
    for (;;) {
        EACH(i, n) x[i] -= 1;
        if (--turn < 7)
            break;
    }
out:
    printf("%d %a %a %d %s\n", turn, x[3], y[5], last_line, last_function);
}

static void not_copied(int n)
{
    int calls = counted(n, y), turn = 0;
    for (int k = 0; k < 5; k++)
        calls = counted(n, y);
    for (int k = 0; k < 5; k++) {
        static int own;
        blend(n, x, y);
        calls += ++own;
    }
    for (int k = 0; k < 5; k++) {
        if (k == 2)
            goto skip;
        blend(n, x, y);
    skip:
        calls++;
    }
    UNTIL(turn++ == 3) blend(n, x, y);
    for (int k = 0; k < 5; k++) {
#undef SMALL
#define SMALL 31
        blend(n, y, x);
    }
    printf("%d %a\n", calls, y[n - 1]);
}

static void sizes_that_vary(int n, const struct vector *absent)
{
    struct vector own = {n, y};
    for (int k = n; k > 0; k--) {
        int width = k + k % 5;
        blend(width, x, y);
        for (int j = 1; j < k; j += 9)
            blend(k - j, y, x);
        scale(&own);
        halve(&own);
    }
    for (int k = 0; k < 3; k++) {
        blend(n, x, y);
        if (absent)
            scale(absent);
    }
    printf("%a %a\n", x[1], y[n - 1]);
}

// What has been away is freed in the copy, and its memory is used again.
static void after_a_distributed_start(int n)
{
    double *wide = malloc(LARGE * sizeof *wide), sum = 0;
    EACH(i, LARGE) wide[i] = i % 7;
    for (int turn = 0; turn < 30; turn++) {
        blend(LARGE, wide, x);
        blend(LARGE, x, wide);
    }
    for (int turn = 0; turn < 600; turn++) {
        blend(n, wide + LARGE - n - turn, x + LARGE - n);
        sum += later(n, x + LARGE / 2 + turn);
        if (turn == 590) {
            free(wide);
            wide = calloc(LARGE, sizeof *wide);
        }
    }
    for (int turn = 0; turn < 3; turn++) {
        double *scratch = calloc(n, sizeof *scratch);
        blend(n, x, scratch);
        sum += later(n, scratch);
        DROP(scratch);
    }
    blend(LARGE, x, wide);
    printf("%a %a\n", sum, later(LARGE, wide));
    free(wide);
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = SMALL * argc;
    EACH(i, LARGE) x[i] = y[i] = i % 11;
    printf("%a\n", x[LARGE - 1]);
    exits_and_jumps(n);
    not_copied(n);
    sizes_that_vary(n, NULL);
    after_a_distributed_start(n);
    return 0;
}

static double later(int n, const double *v)
{
    double most = 0;
    EACH(i, n) if (v[i] > most) most = v[i];
    return most;
}
