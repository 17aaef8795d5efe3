// expect: distributed
// Kernels that run several iterations at once, where one reads what another leaves.
#include <stdio.h>

enum { ROWS = 43, COLUMNS = 77, BINS = 16 };
static double grid[ROWS][COLUMNS], last_row[COLUMNS], ends[ROWS];
static int counts[BINS];

// Each row alone could be stored twice, but not four of them together.
static void scroll(int rows, int columns)
{
    for (int i = 0; i < rows - 1; i++)
        for (int j = 1; j < columns; j++) {
            last_row[j] = grid[i + 1][j];
            grid[i][j] = grid[i + 1][j] / 2;
        }
}

// Only the statements that keep their order read the value at which an orbit escaped.
static void escape(int orbits, int most)
{
    for (int i = 0; i < orbits; i++) {
        double y = 0;
        int k;
        for (k = 0; k < most; k++) {
            y = y * y + i * 0.03;
            if (y > 2)
                break;
        }
        counts[k % BINS]++;
        ends[i] = y;
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            grid[i][j] = i * i + j * 0.01;
    scroll(ROWS + 1 - argc, COLUMNS + 1 - argc);
    escape(ROWS + 1 - argc, 39 + argc);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            printf("%a %a %a %d\n", grid[i][j], last_row[j], ends[i], counts[j % BINS]);
    return 0;
}
