// expect: distributed
// Between nests, serial code reaches the data through guards, cursors, fields, tables and helpers.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 3001

struct field {
    int n;
    unsigned dirty : 1;
    double *now, *next, history[4];
};

static double left[N], right[N], *current = left;
static int order[N];

static void stir(int n, double *v)
{
    for (int i = 0; i < n; i++)
        v[i] = v[i] * 0.5 + i % 7;
}

static double total(int n, const double *v)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i];
    return sum;
}

static void advance(struct field *f)
{
    for (int i = 1; i < f->n - 1; i++)
        f->next[i] = (f->now[i - 1] + f->now[i + 1]) / 2;
    double *old = f->now;
    f->now = f->next;
    f->next = old;
    f->dirty = 1;
}

static void say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
}

static double flip_and_peek(void)
{
    current = current == left ? right : left;
    return current[N - 2];
}

static double largest(const double *v, int n)
{
    if (n == 1)
        return *v;
    double a = largest(v, n / 2), b = largest(v + n / 2, n - n / 2);
    return a > b ? a : b;
}

static void report_seldom(int t, const double *v)
{
    if (t % 2)
        return;
    for (const double *p = v + N - 3; p < v + N; p++)
        printf("%a\n", *p);
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static double later(void);

int main(int argc, char **argv)
{
    struct field field = {N, 0, calloc(N, sizeof(double)), calloc(N, sizeof(double)), {0}};
    struct field *absent = argc > 9 ? &field : NULL;
    double *tables[2] = {left, right}, *cursor;
    char *text = malloc(N);
    int zero = argc - 1, k = N - 9;
    (void)argv;
    for (int t = 0; t < 4; t++) {
        stir(N, left);
        stir(N, right);
        stir(N, field.now);
        for (int i = 0; i < N; i++)
            order[i] = (i * 7 + t) % N;
        printf("%d %d\n", absent && absent->now[5] > 0, zero && left[N / zero] > 0);
        left[order[N - 1]] += 1;
        right[k++] = left[order[order[N - 5]]];
        advance(&field);
        field.history[t] = total(N, field.now);
        field.now[N - 3] += total(N, right) + field.next[N - 4];
        stir(N, left);
        for (cursor = left + N - 4; cursor < left + N; cursor++)
            *cursor += 3;
        stir(N, right);
        tables[t % 2][N - 6] = t;
        printf("%a\n", flip_and_peek());
        stir(N, left);
        printf("%a\n", largest(left, N));
        stir(N, right);
        report_seldom(t, right);
        stir(N, left);
        memmove(left + N / 2 - 8, left + N - 16, 16 * sizeof *left);
        sscanf("0.25", "%lf", &right[N - 7]);
        for (int i = 0; i < N; i++)
            text[i] = (char)(i < N - 1 ? 'a' + (i + t) % 26 : 0);
        say("%s %a %u\n", text + N - 9, field.history[t], field.dirty);
        printf("%a\n", later());
    }
    while (left[N - 1] < 7.99)
        stir(N, left);
    for (; right[N - 2] > 0; right[N - 2] -= 7)
        stir(N, right);
    qsort(right, N, sizeof *right, descending);
    stir(N, right);
    printf("%a %a %a\n", total(N, left), total(N, right), right[N - 1]);
    field.now = realloc(field.now, 2 * N * sizeof(double));
    printf("%a\n", field.now[N - 2]);
    return 0;
}

struct hidden {
    double *values;
};
static struct hidden declared_last = {right};

static double later(void)
{
    return declared_last.values[N - 1];
}
