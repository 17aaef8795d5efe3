// expect: distributed
/* Strides that the source does not relate, and work arrays with gaps or several writers. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 22 };
static double line[N + 2], kept[N];

static void smooth(double *to, const double *from, int n, int row, int plane)
{
    for (int k = 1; k < n - 1; k++)
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i < n - 1; i++) {
                int at = i + j * row + k * plane;
                to[at] += from[at - plane] + from[at + row] * 0.5 - from[at - 1] * k;
            }
}

static void by_heads(double *out, const double *in, int rows, int width, int heads)
{
    int size = width / heads;
    for (int t = 0; t < rows; t++)
        for (int h = 0; h < heads; h++)
            for (int i = 0; i < size; i++)
                out[t * width + h * size + i] = in[t * width + h * size + i] * h + t;
}

static void coarsen(double *to, const double *from, int n, int shift)
{
    double sums[N + 4];
    for (int j = 0; j < n; j++) {
        for (int i = 1; i < n / 2; i++)
            sums[2 * i - shift] = from[j * n + 2 * i] + from[j * n + 2 * i - 1];
        for (int i = 1; i < n / 2 - 1; i++)
            to[j * n + i] = sums[2 * i - shift] - sums[2 * i - shift + 2] / 3;
    }
}

static void with_ghosts(double *a, int n)
{
    for (int j = 0; j < n; j++) {
        line[0] = j;
        line[n + 1] = -j;
        for (int i = 0; i < n; i++)
            line[i + 1] = a[j * n + i];
        for (int i = 0; i < n; i++)
            a[j * n + i] = line[i] + line[i + 2] / 7;
    }
}

/* The gaps keep what was there before. */
static void with_gaps(double *a, int n)
{
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < n / 2; i++)
            kept[2 * i] = a[j * n + i] + 1;
        for (int i = 0; i < n / 2; i++)
            a[j * n + i] = kept[n - 2 - 2 * i];
    }
}

static void show(const double *a, int count)
{
    double hash = 0;
    while (count--)
        hash = hash * 0.99 + *a++;
    printf("%a\n", hash);
}

int main(void)
{
    int count = (N + 2) * (N + 2) * (N + 2);
    double *a = calloc(count, sizeof *a), *b = malloc(count * sizeof *b);
    for (int i = 0; i < count; i++)
        b[i] = i % 17 / 3.0;
    for (int i = 0; i < N; i++)
        kept[i] = i;
    smooth(a, b, N, N, N * N);
    smooth(b, a, N, N + 1, (N + 1) * (N + 2));
    smooth(a, b, N, N, N * N + 3); /* not whole rows */
    smooth(b, a, N, N * N, N);     /* in the other order */
    smooth(a, b, N, N, 2 * N);     /* planes that overlap */
    smooth(b, a, N, 0, 0);
    show(a, count), show(b, count);
    by_heads(a, b, 50, 48, 4);
    by_heads(b, a, 50, 50, 4);
    by_heads(a, b, 50, 3, 4);
    coarsen(b, a, N, 1);
    with_ghosts(b, N);
    with_gaps(b, N);
    show(a, count), show(b, count), show(line, N + 2), show(kept, N);
    return 0;
}
