// expect: distributed
/* Rows too long for the cache, in which each step reads a column that the one before wrote. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 24, COLUMNS = 40000 };

int main(void)
{
    double(*a)[COLUMNS] = malloc(ROWS * sizeof *a), sum = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            a[i][j] = (i * 7 + j * 3) % 101 / 670.0;
    for (int k = 0; k < ROWS; k++)
        for (int i = k + 1; i < ROWS; i++)
            for (int j = COLUMNS; j-- > k + 1;)
                a[i][j] -= a[i][k] * a[k][j];
    for (int j = 0; j < COLUMNS; j++)
        sum = sum * 0.999 + a[ROWS - 1][j];
    printf("%a\n", sum);
    return 0;
}
