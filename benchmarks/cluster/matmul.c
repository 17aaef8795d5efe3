// Fills two matrices and makes two chained products, as a sequential program. Prints the seconds
// that this takes, and a checksum. Usage: matmul N
#include "problem.h"

static void multiply(long n, const double *a, const double *b, double *c)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) {
            double dot = 0;
            for (long k = 0; k < n; k++)
                dot += a[i * n + k] * b[k * n + j];
            c[i * n + j] = dot;
        }
}

int main(int count, char **arguments)
{
    long n = argument(count, arguments, 1);
    double *a = new_doubles(n * n), *b = new_doubles(n * n);
    double *ab = new_doubles(n * n), *aba = new_doubles(n * n);
    double seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        // Filling the factors again makes other ranks' copies stale, so every round has all its
        // transfers.
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++) {
                a[i * n + j] = small_whole(3 * i + 5 * j);
                b[i * n + j] = small_whole(7 * i + j);
            }

        multiply(n, a, b, ab);
        multiply(n, ab, a, aba);
        seconds = now() - start;
    }

    long checksum = 0;
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            checksum += weighted(aba[i * n + j], i + 2 * j);
    print_result(seconds, checksum);
    free(a);
    free(b);
    free(ab);
    free(aba);
    return 0;
}
