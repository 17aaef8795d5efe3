// expect: distributed
// Reads through tables of neighbours, which also hold other numbers, and go round a ring.
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000, SOURCES = 3 };
static int next[N], last[N], links[N][3];
static const int places[SOURCES] = {4000, 7, 4000};

// The ends of a long row are as far apart as those of a ring, but all between them is read.
static void sum_rows(int longest)
{
    enum { ROWS = 64 };
    static int starts[ROWS + 1], values[8 * N], sums[ROWS];
    for (int i = 0; i <= ROWS; i++)
        starts[i] = 2 * i + (i > longest ? 7 * N : 0);
    for (int k = 0; k < 8 * N; k++)
        values[k] = k % 13 + longest;
    for (int i = 0; i < ROWS; i++) {
        int sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k];
        sums[i] = sum;
    }
    printf("%d\n", sums[longest]);
}

int main(void)
{
    double *u = malloc(N * sizeof *u), *v = malloc(N * sizeof *v);
    for (int i = 0; i < N; i++) {
        links[i][0] = next[i] = (i + 1) % N;
        links[i][1] = i % 2 ? 1 << 30 : -(1 << 30);
        last[i] = (i + N - 3) % N;
        u[i] = i % 17;
    }
    for (unsigned lag = 0; lag < 2 * N; lag = 5 * lag + 1) {
        for (int i = N; i--;)
            v[i] = u[next[i]] - u[last[i]] / 2 + u[next[next[i]]];
        for (int i = 0; i < N; i++)
            u[i] = v[links[i][0]] / 4 + (links[i][1] > 0);
        for (int k = 0; k < SOURCES; k++)
            u[places[k]] += lag;
        for (size_t i = 0; i + lag < N; i++)
            u[i] += u[i + lag] / 8;
    }
    double limit = N * 0.5 + 0.5;
    for (int i = 0; i + 1 < limit; i++)
        u[i] += 1;
    printf("%a %a\n", u[N / 2 - 1], u[N / 2]);
    printf("%a %a %a\n", u[0], u[4000], u[N - 1]);
    for (int longest = 0; longest < 64; longest++)
        sum_rows(longest);
    free(u);
    free(v);
    return 0;
}
