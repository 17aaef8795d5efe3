// expect: distributed
/* Work arrays that are declared outside their loops, and others that only look like them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 19, L = 12 };
static int image[N][N], out[N], lengths[N];
static int hidden[40], leaky[40];
int table[L + 1][L + 1];
struct pair {
    double re, im;
} pairs[L];

static void sort(int *a, int n)
{
    for (int i = 1; i < n; i++) {
        int key = a[i], j = i - 1;
        for (; j >= 0 && a[j] > key; j--)
            a[j + 1] = a[j];
        a[j + 1] = key;
    }
}

static int distance(const int *a, int n, const int *b, int m)
{
    static int cost[40][40], best;
    for (int i = 0; i <= n; i++)
        cost[i][0] = i;
    for (int j = 0; j <= m; j++)
        cost[0][j] = j;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            best = cost[i - 1][j - 1] + (a[i - 1] % 3 != b[j - 1] % 3);
            if (cost[i - 1][j] < best)
                best = cost[i - 1][j] + 1;
            if (cost[i][j - 1] < best)
                best = cost[i][j - 1] + 1;
            cost[i][j] = best;
        }
    return n < 0 || m < 0 ? 0 : cost[n][m];
}

/* One call reads what another left. */
static int remembered(const int *a, int n, int k)
{
    static int kept[N];
    for (int j = 0; j < n; j++)
        kept[j] = a[j];
    return kept[k];
}

static const int *doubled(const int *a)
{
    static int result[2];
    result[0] = 2 * a[0];
    result[1] = 2 * a[1];
    return result;
}

/* Only the launch can tell whether `work` is longer than n. */
static void stir(int *work, int n, int reach)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < n; j++)
            work[j] = image[i][j % N];
        work[image[i][0] % reach] += i;
        out[i] = work[image[i][1] % reach];
    }
}

static void show(const int *values, int n)
{
    for (int i = 0; i < n; i++)
        printf("%d ", values[i]);
    printf("\n");
}

int main(int argc, char **argv)
{
    (void)argv;
    int window[9], k, n = N * argc;
    for (int i = 0; i < N; i++) {
        lengths[i] = 1 + i * 7 % N;
        for (int j = 0; j < N; j++)
            image[i][j] = (i * 131 + j * j * 17) % 97;
    }
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++) {
            k = 0;
            for (int p = -1; p <= 1; p++)
                for (int q = -1; q <= 1; q++)
                    window[k++] = image[i + p][j + q];
            sort(window, k);
            out[i] += window[k / 2];
        }
    show(out, N), show(window, 9);

    int *exact = malloc(3 * n * sizeof *exact), *longer = calloc(4 * n, sizeof *longer);
    stir(exact, 3 * n, 3 * n);
    show(out, N), show(exact, 3 * n);
    stir(longer, 3 * n, 4 * n);
    show(out, N), show(longer, 4 * n);

    for (int i = 0; i < N; i++)
        out[i] = distance(image[i], lengths[i], image[N - 1 - i], lengths[N - 1 - i]);
    show(out, N);
    for (int i = 0; i < N; i++)
        out[i] = remembered(image[i], N, 5);
    printf("%d\n", remembered(image[0], 2, 5));
    const int *last = NULL;
    for (int i = 0; i < N; i++) {
        last = doubled(image[i]);
        out[i] = last[1];
    }
    show(out, N), show(last, 2);

    /* The borders are set once. */
    for (int j = 0; j <= L; j++)
        table[0][j] = table[j][0] = j * j;
    for (int t = 0; t < 2; t++) {
        for (int i = 0; i < N; i++) {
            for (int p = 1; p <= L; p++)
                for (int q = 1; q <= L; q++)
                    table[p][q] = (table[p - 1][q] + table[p][q - 1] + image[i][q]) % 1000;
            out[i] = table[L][L];
        }
        show(out, N), show(table[3], L + 1);
        table[3][0] += 5;
    }

    /* One member keeps its values. */
    for (int j = 0; j < L; j++)
        pairs[j].im = j;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < L; j++)
            pairs[j].re = image[i][j];
        out[i] = pairs[i % L].re + pairs[i % L].im;
    }
    show(out, N);
    printf("%g %g\n", pairs[2].re, pairs[2].im);

    int line[n];
    for (int i = 0; i < N; i++) {
        int length = lengths[i];
        if (image[i][2] % 4 == 0)
            continue;
        memcpy(line, image[i], length * sizeof *line);
        for (int j = 0; j < length; j++)
            hidden[j] = line[length - 1 - j] * j;
        for (int j = 1; j < length; j++)
            out[i] += hidden[j] - hidden[j - 1] / 2;
    }
    show(out, N);
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < lengths[i]; j++)
            leaky[j] = image[i][j];
        out[i] = leaky[4];
    }
    show(out, N);

    int *triangle = malloc(n * sizeof *triangle);
    if (!triangle)
        return 1;
    for (int i = 0; i < N; i++) {
        for (int j = i; j < N; j++)
            triangle[j] = image[j][i];
        out[i] = triangle[i] - triangle[N - 1];
    }
    show(out, N);
    free(triangle), free(exact), free(longer);
    return 0;
}
