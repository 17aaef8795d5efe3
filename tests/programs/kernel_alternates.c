// expect: distributed
// Conditions on a counter's parity, of which some hold in every other iteration.
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    (void)words;
    for (int n = 2 * count; n < 60; n = 2 * n + 1)
        for (int c = -1; c < 3; c++) {
            double *u = malloc(n * n * sizeof *u), sum = 0;
            if (!u) return 1;
            for (int k = 0; k < n * n; k++) u[k] = k * 7 % 11;
            for (int i = 1; i < n - 1; i++)
                for (int j = 1; j < n - 1; j++)
                    if ((i + j) % 2 == c) u[i * n + j] = (u[i * n + j - 1] + u[(i + 1) * n + j]) / 3;
            for (int i = 1; i < n - 1; i++)
                for (int j = 1; j < n - 1; j++) {
                    if ((i + j + c) & 1) continue;
                    u[i * n + j] += u[i * n + j + 1] - u[(i - 1) * n + j];
                }
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    if ((j - i) % 2 == 1) u[i * n + j] += 5;
            for (int k = 0; k < n * n; k++)
                if (k % 2 != c) u[k] *= 0.75;
            for (int k = 0; k < n * n; k++)
                if (k % 2 == 1 && k > c + 4) u[k] -= 1;
            for (int k = 0; k < n * n; k++)
                if (k % 2) sum += u[k] = u[k] * u[k - 1];
            for (int k = 0; k < n * n; k++) sum = sum * 0.99 + u[k];
            printf("%a\n", sum);
            free(u);
        }
    return 0;
}
