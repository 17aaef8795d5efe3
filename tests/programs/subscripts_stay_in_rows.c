// expect: distributed
/* Subscripts and pointers that depend on data, and that stay in their rows or just leave them. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 15 };

static void insertion_sort(double *a, int n)
{
    for (int i = 1; i < n; i++) {
        double key = a[i];
        int j = i - 1;
        while (j >= 0 && a[j] > key) {
            a[j + 1] = a[j];
            j--;
        }
        a[j + 1] = key;
    }
}

static void selection_sort(double *a, int n)
{
    for (int i = 0; i < n - 1; i++) {
        int least = i;
        for (int j = i + 1; j < n; j++)
            if (a[j] < a[least])
                least = j;
        double t = a[i];
        a[i] = a[least];
        a[least] = t;
    }
}

static void sort_rows(double *a, int rows, int stride, int length)
{
    for (int i = 0; i < rows; i++)
        selection_sort(&a[i * stride], length);
}

static int distance(const double *a, int n, const double *b, int m)
{
    int *before = malloc((m + 1) * sizeof *before), *now = calloc(m + 3, sizeof *now);
    for (int j = 0; j <= m; j++)
        before[j] = j;
    for (int i = 1; i <= n; i++) {
        now[0] += i;
        for (int j = 1; j <= m; j++) {
            int cost = before[j - 1] + ((int)a[i - 1] % 3 != (int)b[j - 1] % 3);
            now[j] = cost <= before[j] ? cost : before[j] + 1;
        }
        int *t = before;
        before = now;
        now = t;
    }
    int result = before[m];
    free(before), free(now);
    return result;
}

static void fill(double *a, int count, int salt)
{
    for (int k = 0; k < count; k++)
        a[k] = (k * k * 7 + salt * k) % 23 - 3;
}

static void show(const double *a, int count)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum = sum * 0.99 + a[k];
    printf("%a\n", sum);
}

int main(int argc, char **argv)
{
    (void)argv;
    int m = 11 * argc, k = 3 * argc;
    double *a = malloc((N + 1) * m * sizeof *a), *b = calloc((N + 1) * m, sizeof *b), out[N];
    fill(a, (N + 1) * m, 1);
    for (int i = 0; i < N; i++)
        insertion_sort(a + i * m, m);
    show(a, N * m), fill(a, N * m, 2);
    sort_rows(a, N, m, m);
    show(a, N * m), fill(a, N * m, 3);
    sort_rows(a, N, m, m + 1);
    show(a, N * m), fill(a, N * m, 4);

    for (int i = 0; i < N; i++)
        for (int j = 0; j < m; j++) {
            int bin = a[i * m + j];
            if (bin < 0)
                bin = 0;
            if (bin >= m)
                bin = m - 1;
            b[i * m + bin] += 0.1 * j;
        }
    for (int i = 0; i < N; i++) {
        int best = 0;
        for (int j = 1; j < 4; j++)
            if (a[4 * i + j] > a[4 * i + best])
                best = j;
        b[4 * i + best] /= 3;
    }
    /* A search that finds nothing ends in the next row. */
    for (int i = 0; i < N; i++) {
        int j = 0;
        while (j < m && a[i * m + j] < 18)
            j++;
        a[i * m + j] += 9;
    }
    show(a, N * m), show(b, N * m);

    double nearest[32];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < k; j++)
            nearest[j] = DBL_MAX;
        for (int p = 0; p < m; p++) {
            int j = k - 1;
            if (a[i * m + p] >= nearest[j])
                continue;
            for (; j > 0 && nearest[j - 1] > a[i * m + p]; j--)
                nearest[j] = nearest[j - 1];
            nearest[j] = a[i * m + p];
        }
        out[i] = nearest[k - 1] - nearest[0] / 7;
    }
    show(out, N);

    for (int i = 0; i < N; i++)
        out[i] = distance(a + i * m, m - i % 4, a, m - i % 3);
    show(out, N);
    for (int i = 0; i < N; i++) {
        double *at = b + i * m, *end = at + m;
        const double *from;
        if (out[i] > 8)
            from = a;
        else
            from = out;
        while (at < end - 1 && *at > 0)
            *at++ += from[i];
        *at = end - at;
    }
    show(b, N * m);

    /* Each step's memory outlasts the next one's allocation. */
    for (int i = 0; i < N; i++) {
        double *old, *new;
        for (int t = 0; t < m; t++) {
            new = malloc(2 * sizeof *new);
            new[0] = t;
            new[1] = t ? old[0] + old[1] / 2 : i;
            if (t)
                free(old);
            old = new;
            out[i] = new[1];
        }
        if (m > 0)
            free(old);
    }
    show(out, N);
    free(a), free(b);
    return 0;
}
