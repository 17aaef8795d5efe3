// expect: same-output
// Pointers that walk through several rows or start from a place that changes, an element that
// scratch carries on, and structs that cannot be assigned.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 60, M = 16 };
typedef struct { const int key; int value; } Entry;
static int a[N][M], b[N][M], out[N], carried[M + 1];
static char boards[N][3];
static struct { int length, spare; } lists[N];
static Entry copies[N][2], entries[N][2];

static void show(const char *name)
{
    unsigned hash = 0;
    for (int i = 0; i < N * M; i++) hash = hash * 31 + b[i / M][i % M] + 7 * out[i / M];
    printf("%s %u\n", name, hash);
}

static int by_key(const void *x, const void *y) { return ((const Entry *)x)->key - ((const Entry *)y)->key; }

static void carry(int *scratch, int m)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < m; j++) scratch[j] = a[i][j];
        out[i] = scratch[a[i][1] % 17];
        scratch[m] = i;
    }
}

int main(int count, char **words)
{
    (void)words;
    for (int i = 0; i < N * M; i++) a[i / M][i % M] = i % M == 1 && i % 3 ? M : rand() % 32;
    for (int i = 0; i < N * 3; i++) boards[i / 3][i % 3] = i % 9 > 2 ? rand() % 2 + i % 9 : 0;
    for (int i = 0; i < N; i++) {
        int *next = b[i] + lists[i].length;
        for (int j = 0; j < M / 2; j++)
            if (a[i][j] & 1) *next++ = a[i][j], lists[i].length++;
    }
    show("append");
    carry(carried, M * count);
    show("carry");
    for (int i = 0; i < N / 3; i++) out[i] = memcmp(boards[3 * i], &boards[0][0], 9) > 0;
    show("compare");
    for (int i = 0; i < N / 2; i++) {
        int *next = &b[2 * i][0];
        for (int j = 0; j < 2 * M; j++)
            if (a[i][j / 2] % 7) *next++ = j + 1;
    }
    show("fill");
    for (int i = 0; i < N; i++) {
        const int *all = a[0], *next = &a[1][0];
        for (out[i] = all[a[i][0] * 20]; out[i] < i * 40;) out[i] += *next++;
    }
    show("walk");
    for (int i = 0; i < N; i++) {
        entries[i][1].value = i;
        memcpy(copies[i], entries[i], sizeof copies[i]);
        out[i] = copies[i][1].value;
    }
    for (int i = 0; i < N; i++) {
        Entry pair[2] = {{a[i][0], 0}, {a[i][0] ^ (1 + i % 7), 1}};
        qsort(pair, 2, sizeof *pair, by_key);
        out[i] += pair[0].value;
    }
    show("constants");
    return 0;
}
