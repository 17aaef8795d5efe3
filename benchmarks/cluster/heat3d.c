// Heat diffusion in a cube, as a sequential program. Prints the seconds that the steps take, and a
// checksum. Usage: heat3d N STEPS, with an even number of steps.
#include "problem.h"

static void diffuse(long n, double (*from)[n][n], double (*to)[n][n])
{
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            for (long k = 1; k < n - 1; k++)
                to[i][j][k] = from[i][j][k] +
                              0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                     from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1] -
                                     6 * from[i][j][k]);
}

int main(int count, char **arguments)
{
    long n = argument(count, arguments, 1), steps = argument(count, arguments, 2);
    double(*a)[n][n] = new_doubles(n * n * n), (*b)[n][n] = new_doubles(n * n * n);
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            for (long k = 0; k < n; k++)
                a[i][j][k] = b[i][j][k] = first_temperature(i, j, k);

    double seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (long step = 0; step < steps; step += 2) {
            diffuse(n, a, b);
            diffuse(n, b, a);
        }
        seconds = now() - start;
    }

    long checksum = 0;
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            for (long k = 1; k < n - 1; k++)
                checksum += weighted(a[i][j][k] * 1e6, i + 2 * j + 3 * k);
    print_result(seconds, checksum);
    free(a);
    free(b);
    return 0;
}
