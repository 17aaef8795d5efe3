// Loops that cost little but their planning, once BPAR_PLACE cuts a, b and c into small blocks.
// Prints the microseconds of a round, and a checksum. Usage: blocks KIND ROWS COLUMNS ROUNDS
#include "problem.h"

enum { STENCIL = 1, TRANSPOSITION, PRODUCT, ELIMINATION, WAVEFRONT, SERIAL_EDITS };

static void relax(long n, long m, double a[n][m], double b[n][m])
{
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < m - 1; j++)
            b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
}

static void transpose(long n, double a[n][n], double b[n][n])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            b[i][j] = a[j][i] + 1;
}

static void multiply(long n, double a[n][n], double b[n][n], double c[n][n])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            for (long k = 0; k < n; k++)
                b[i][j] += a[i][k] * c[k][j];
}

static void eliminate(long n, long m, double a[n][m], long k)
{
    for (long i = k + 1; i < n; i++)
        a[i][k] /= a[k][k];
    for (long i = k + 1; i < n; i++)
        for (long j = k + 1; j < m; j++)
            a[i][j] -= a[i][k] * a[k][j];
}

static void sweep(long n, long m, double a[n][m])
{
    for (long i = 1; i < n; i++)
        for (long j = 1; j < m; j++)
            a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j]) / 3;
}

static void edit(long n, long m, double a[n][m], double b[n][m], long round)
{
    for (long i = 0; i < n; i++)
        a[(i * 5 + round) % n][i * i % m] = b[i * 7 % n][(i * 13 + round) % m];
}

// Makes the other ranks' copies stale.
static void blend(long n, long m, double a[n][m], double b[n][m])
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < m; j++)
            a[i][j] = (a[i][j] + b[i][j]) / 1024 + (i == j ? 100 : 0);
}

int main(int count, char **arguments)
{
    long kind = argument(count, arguments, 1), n = argument(count, arguments, 2);
    long m = argument(count, arguments, 3), rounds = argument(count, arguments, 4);
    double(*a)[m] = calloc(n, sizeof *a), (*b)[m] = calloc(n, sizeof *b);
    double(*c)[m] = calloc(n, sizeof *c), sum = 0, start = now();
    for (long i = 0; i < n; i++)
        for (long j = 0; j < m; j++)
            a[i][j] = b[i][j] = c[i][j] = (double)((i * 7 + j * 3) % 11 + (i == j ? 100 : 0)) / 64;
    for (long round = 0; round < rounds; round++) {
        if (kind == STENCIL || kind == SERIAL_EDITS)
            relax(n, m, a, b);
        if (kind == SERIAL_EDITS)
            edit(n, m, a, b, round);
        else if (kind == TRANSPOSITION)
            transpose(n, a, b);
        else if (kind == PRODUCT)
            multiply(n, a, b, c);
        else if (kind == ELIMINATION)
            eliminate(n, m, a, round % (n / 2 + 1));
        else if (kind == WAVEFRONT)
            sweep(n, m, a);
        blend(n, m, a, b);
    }
    for (long i = 0; i < n; i++)
        for (long j = 0; j < m; j++)
            sum = sum * 0.999 + a[i][j] + b[i][j];
    printf("%.2f %a\n", (now() - start) * 1e6 / (double)rounds, sum);
    free(a);
    free(b);
    free(c);
    return 0;
}
