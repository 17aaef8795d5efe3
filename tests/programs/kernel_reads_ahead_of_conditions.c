// expect: distributed
// Totals and row pointers that a kernel would like to read before their loop, in arrays that are
// long enough for that and in arrays that only a condition keeps the program within.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void attract(int n, const double *x, const char *moves, double (*force)[2])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (moves[i] && i != j) {
                force[i][0] += x[j] - x[i];
                force[i][1] += fmin(round(x[j] - x[i]), -0.0);
            }
}

static void mask(int n, const char *moves, const double *x, double **rows)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (moves[i] && x[j] > 1)
                rows[i][j] = rows[i][j] / 3 + x[j];
}

// The caller may pass a constant for the output that it does not want.
static void count_negative(int n, const double *x, double *sums, int *counts)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (x[j] < 0) sums[i] += x[j], counts[i]++;
}

int main(void)
{
    static const double ones[64] = {1}, unwanted[64] = {2};
    static int counts[64];
    count_negative(64, ones, (double *)unwanted, counts);
    printf("%d\n", counts[7]);
    for (int n = 1; n < 200; n = 3 * n + 2)
        for (int held = n; held > n / 4; held /= 2) {
            double *x = malloc(n * sizeof *x), (*force)[2] = calloc(held, sizeof *force);
            double **rows = malloc(held * sizeof *rows);
            char *moves = malloc(n);
            if (!x || !force || !rows || !moves) return 1;
            for (int i = 0; i < n; i++) x[i] = i * 7 % 11 / 2.0, moves[i] = i < held && i % 5 != 3;
            for (int i = 0; i < held; i++)
                if (!(rows[i] = calloc(n, sizeof **rows))) return 1;
            attract(n, x, moves, force);
            mask(n, moves, x, rows);
            for (int i = 0; i < held; i++) {
                printf("%a %a %a\n", force[i][0], force[i][1], rows[i][(i + 1) % n]);
                free(rows[i]);
            }
            free(x), free(force), free(rows), free(moves);
        }
    return 0;
}
