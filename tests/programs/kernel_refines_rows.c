// expect: distributed
/* The only nest writes even and odd rows and columns of a table apart, and so touches all of it. */
#include <stdio.h>
#include <stdlib.h>

static double ***new_cube(int n)
{
    double ***cube = malloc(n * sizeof *cube);
    for (int i = 0; i < n; i++) {
        cube[i] = malloc(n * sizeof **cube);
        for (int j = 0; j < n; j++) {
            cube[i][j] = malloc(n * sizeof ***cube);
            for (int k = 0; k < n; k++)
                cube[i][j][k] = rand() % 100;
        }
    }
    return cube;
}

int main(int argc, char **argv)
{
    (void)argv;
    int n = 9 * argc;
    double ***coarse = new_cube(2 * n), ***fine = new_cube(2 * n), hash = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < 2 * n; k++) {
                fine[2 * i][2 * j][k] += coarse[i][j][k];
                fine[2 * i][2 * j + 1][k] += coarse[i][j + 1][k] / 2;
                fine[2 * i + 1][2 * j][k] += coarse[i + 1][j][k] / 3;
                fine[2 * i + 1][2 * j + 1][k] += coarse[i + 1][j + 1][k] / 5;
            }
    for (int i = 0; i < 4 * n * n; i++)
        printf("%a\n", hash = hash / 2 + fine[i / (2 * n)][i % (2 * n)][i % 7]);
    return 0;
}
