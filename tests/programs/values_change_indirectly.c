// expect: distributed
// Bounds, counters and values that change where the text of a loop does not show it.
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 40 };
static double x[N], y[N];
static int key[N];

static void show(const char *name)
{
    printf("%s:", name);
    for (int i = 0; i < N; i++) printf(" %.17g", y[i]);
    puts("");
    memset(y, 0, sizeof y);
}

static void drop(int *count) { --*count; }
static void stop(int *count) { *count = 0; }
static void swap(double *a, double *b) { double t = *a; *a = *b; *b = t; }

struct list { int count; };

static void bounds(struct list *list)
{
    for (int i = 0; i < N; i++) {
        int count = 20, limit = key[i] + 5, j, *at = &j;
        for (int k = 0; k < count; k++) { y[i] += x[k]; if (key[(i + k) % N] > 5) drop(&count); }
        for (int k = 0; k < limit; k++) { y[i] += k; if (key[(i + k) % N] > 8) stop(&limit); }
        for (j = 0; j < 20; j++) { y[i] *= 2; if (key[(i + j) % N] > 8) *at += 2; }
    }
    show("bounds");
    for (int i = 0; i < N; i++) {
        list->count = 10;
        for (int k = 0; k < list->count; k++) { y[i]++; if (key[(i + k) % N] > 7) list->count--; }
    }
    show("member");
}

typedef union { long bits; double value; } Word;
typedef struct { double a, b; } Pair;

static void aliases(void)
{
    static Word words[N];
    static double complex z[N];
    for (int i = 0; i < N; i++) {
        int a = key[i], b = i, *chosen = i % 2 ? &a : &b, old = *chosen;
        a = 100;
        b = 200;
        y[i] = old + a + b;
    }
    show("chosen");
    for (int i = 0; i < N; i++) {
        Word *word = &words[i];
        long old = words[i].bits;
        word->value = 2;
        y[i] = old;
    }
    show("union");
    for (int i = 0; i < N; i++) {
        Pair pair = {x[i], i};
        int k = i, steps[3] = {k, ++k, ++k};
        swap(&pair.a, &pair.b);
        y[i] = pair.a - pair.b + steps[0] + 100 * steps[1];
    }
    show("lists");
    for (int i = 0; i < N; i++) {
        __real__ z[i] = x[i];
        y[i] = 1;
    }
    y[0] = creal(z[N - 1]);
    show("parts");
}

static double lowered(double value, int steps) { return steps ? lowered(value - 1, steps - 1) : value; }

static void maxima_of_negatives(void)
{
    double first = -50, second = -50;
    for (int i = 0; i < N; i++) {
        double whole, part = modf(x[i] - 10.01, &whole);
        if (part > first) first = part;
    }
    for (int i = 0; i < N; i++) {
        double value = lowered(fabs(x[i]), 9);
        if (value > second) second = value;
    }
    printf("%g %g\n", first, second);
}

static double *square(double value)
{
    static double result;
    result = value * value;
    return &result;
}

static void read_later(void)
{
    int last = -1, turns = 0, i;
    for (i = 0; i < N; i++) y[i] = last = key[i];
    switch (key[0]) { case 0: goto kept; }
    last = 0;
kept:
    printf("%d\n", last);
    for (i = 0; i < N; i++) y[i] = last = key[i] + 1;
    do printf("%d\n", last); while ((last = 1 - turns++));
    double *held = square(1), *work = malloc(8 * sizeof *work), *same;
    for (i = 0; i < N; i++) y[i] = *square(x[i]);
    for (same = work, i = 0; i < N; i++) {
        for (int k = 0; k < 8 - i / 5; k++) work[k] = x[i] + k;
        y[i] += work[0];
    }
    printf("%g %g\n", *held, same[7]);
    free(work);
    for (i = 0; i < N; i++)
        switch (key[i]) {
        case 0:
            if (0) { case 1: y[i] = 2; }
            y[i] += 5;
        }
    show("later");
}

static void through_rows(void)
{
    static double grid[4][10], cells[N][2][4], rows[2 * N][4];
    for (int i = 0; i < N; i++) {
        double own[5][6], *all = own[0];
        memset(own[0], 0, sizeof own);
        own[key[i] % 5][i % 6] = 1;
        int k = 0;
        while (k < 29 && all[k] == 0) k++;
        y[i] = k;
    }
    for (int k = 0; k < N; k++) {
        double *all = grid[0];
        if (key[k] > 3) all[k] = x[k];
    }
    for (int i = 0; i < N - 8; i++)
        if (key[i] > 3) memcpy(cells[i][0], x + i, sizeof cells[i]);
    for (int i = 0; i < N - 8; i++)
        if (key[i] > 3) memcpy(rows[2 * i], x + i, 2 * sizeof rows[i]);
    for (int i = 0; i < N; i++)
        printf("%g %g %g\n", grid[i / 10][i % 10], cells[i][1][2], rows[2 * i + 1][2]);
    show("rows");
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i * 37 % 23 * 0.37 - 3;
        key[i] = i * 7 % 11;
    }
    struct list list;
    bounds(&list);
    aliases();
    maxima_of_negatives();
    read_later();
    through_rows();
}
