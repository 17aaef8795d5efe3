// expect: distributed
/* Strings, sorting, generators and other library functions that take pointers; jumps, designators
 * and variable-length arrays. */
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 17, M = 12 };
static double out[N];
static char words[N][M];

typedef struct {
    double key;
    int tag;
} Item;

typedef struct {
    Item first;
    float weight;
    Item last;
} Span;

/* Many items compare equal, and only the library knows where it leaves them. */
static int by_key(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    if ((int)a->key != (int)b->key)
        return a->key < b->key ? -1 : 1;
    return 0;
}

static int sign(int value) { return (value > 0) - (value < 0); }

static double corner(int rows, int columns, double a[rows][columns])
{
    return a[rows - 1][0] - a[0][columns - 1] * a[1][1];
}

static void show(void)
{
    for (int i = 0; i < N; i++)
        printf("%a ", out[i]);
    printf("\n");
}

int main(int argc, char **argv)
{
    (void)argv;
    int m = M * argc;
    Item *items = calloc(N * m, sizeof *items), *copies = calloc(N, sizeof *copies);
    static unsigned seeds[N];
    for (int i = 0; i < N; i++)
        for (int k = 0; k < i * 5 % M; k++)
            words[i][k] = "ab\351"[(i + k * k) / 4 % 3];

    for (int i = 0; i < N; i++)
        out[i] = strlen(words[i]) + 20 * sign(strcmp(words[i], words[N - 1 - i])) +
                 100 * sign(strncmp(words[i], "aab", i % 5)) + 400 * sign(memcmp(words[i], words[3], M));
    show();
    for (int i = 0; i < N; i++) {
        unsigned short state[3] = {i, 7, 9};
        seeds[i] += i;
        for (int k = 0; k < m; k++)
            items[i * m + k] = (Item){.tag = rand_r(&seeds[i]) % 100, .key = 3 * erand48(state)};
    }
    for (int i = 0; i < N; i++) {
        qsort(items + i * m, m - i % 3, sizeof *items, by_key);
        memcpy(&copies[i], &items[i * m + 4], sizeof(Item));
        out[i] = items[i * m + m / 2].tag + copies[i].key + seeds[i];
    }
    show();
    for (int i = 0; i < N; i++) {
        int exponent;
        double whole, s, c, fraction = frexp(out[i], &exponent);
        sincos(copies[i].key, &s, &c);
        fraction += modf(9 * s, &whole);
        out[i] = fraction + exponent * whole + c * lgamma(copies[i].key + 1);
    }
    show();
    for (int i = 0; i < N; i++) {
        Span span = {.last = copies[i], .weight = i}, none;
        memset(&none, 0, sizeof none);
        double table[3 + i % 2][m];
        for (int r = 0; r < 3 + i % 2; r++)
            for (int k = 0; k < m; k++)
                table[r][k] = r * 100 + k + span.first.key + none.last.tag;
        out[i] = corner(3 + i % 2, m, table) + span.weight * span.last.tag;
    }
    show();
    for (int i = 0; i < N; i++) {
        int j = 0, k = 0;
        if (i % 5 == 4)
            goto last;
        for (j = 0; j < m; j++)
            for (k = 0; k < j; k++) {
                if (items[i * m + j].tag == items[i * m + k].tag)
                    goto found;
                if (items[i * m + j].tag > 96)
                    goto last;
            }
        k = -1;
    found:
        j += 50;
    last:
        out[i] = j * 100 + k;
    }
    show();
    free(items), free(copies);
    return 0;
}
