// expect: distributed
// Vector loops at every alignment, steps known only at run time, memcpy and memset.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const char *name, const void *data, size_t bytes)
{
    unsigned long long hash = 14695981039346656037ULL;
    for (size_t k = 0; k < bytes; k++) hash = (hash ^ ((const unsigned char *)data)[k]) * 1099511628211ULL;
    printf("%s %016llx\n", name, hash);
}

static double *noise(size_t count)
{
    double *values = malloc(count * sizeof *values);
    if (!values) exit(1);
    for (size_t k = 0; k < count; k++) values[k] = rand() % 2001 / 1000.0 - 1;
    return values;
}

static double grid[37][101], saved[37][101];

static double rows(int first, int end, const double *in, double *out, unsigned char *flags)
{
    double largest = 0;
    for (int i = first; i < end; i++) {
        out[i] = in[i] - in[i + 1];
        if (fabs(out[i]) > largest) largest = fabs(out[i]);
    }
    for (int i = first; i < end; i++) out[i] += in[i];
    for (int i = first; i < end; i++) flags[i] = in[i] > 0;
    return largest;
}

static void periodic(int n, const double *in, double *out)
{
    static const int reach[3] = {-2, 0, 1};
    for (int i = 0; i < n; i++) {
        out[i] = in[i > 0 ? i - 1 : 0];
        for (int k = 0; k < 3; k++) out[i] += in[(i + reach[k] + n) % n];
    }
}

static int butterflies(int n, int length, double *a)
{
    int i;
    for (i = 0; i + length <= n; i += length) a[i] += 1;
    for (i = 0; i < n - length; i += length)
        for (int j = 0; j < length / 2; j++) {
            double even = a[i + j], odd = a[i + j + length / 2];
            a[i + j] = even + odd;
            a[i + j + length / 2] = even - odd;
        }
    for (int k = n - 1; k >= 0; k -= length) a[k] /= 2;
    return i;
}

static void knapsack(int items, int room, const int *weight, double *best, double *next)
{
    for (int item = 0; item < items; item++) {
        for (int c = 0; c <= room; c++)
            next[c] = c >= weight[item] && best[c - weight[item]] + item > best[c] ? best[c - weight[item]] + item : best[c];
        memcpy(best, next, (room + 1) * sizeof(double));
    }
}

static void copies(int n, double (*a)[n], double (*b)[n], int *marks)
{
    for (int t = 0; t < 3; t++) {
        for (int i = 1; i < 36; i++)
            for (int j = 0; j < 101; j++) grid[i][j] = saved[i - 1][j] + saved[i + 1][j] + j;
        memcpy(saved, grid, sizeof grid);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) a[i][j] += b[j][i];
        memcpy(b, a, sizeof(double) * n * n);
        memset(a[1], 0, 12);
    }
    for (int i = 0; i < n; i++) memset(a[i], 0, i * sizeof(double));
    for (int j = 0; j < n; j++) a[0][j] = b[0][j] - j;
    memset(marks, -1, n * sizeof *marks);
    memset(marks, 3, 2 * sizeof *marks);
}

int main(void)
{
    enum { N = 1100 };
    double *in = noise(N), *out = noise(N);
    unsigned char flags[N] = {0};
    int weight[] = {5, 0, 700, 33, 2000, 1}, marks[31];
    for (int first = 0; first < 18; first += 3) {
        printf("%.17g\n", rows(first, first + 9 * first, in, out, flags));
        printf("%.17g\n", rows(first, N - 1 - first, in, out, flags));
        show("rows", out, N * sizeof *out);
        show("flags", flags, N);
        periodic(2 + first * first, in, out);
        printf("%d\n", butterflies(N, 1 + first * first, out));
    }
    knapsack(6, N - 1, weight, out, in);
    show("knapsack", out, N * sizeof *out);
    copies(31, (void *)in, (void *)out, marks);
    show("saved", saved, sizeof saved);
    show("copies", in, N * sizeof *in);
    show("marks", marks, sizeof marks);
    free(in), free(out);
    return 0;
}
