// Programs that mix serial code with nests too finely for ranks to help. Prints the seconds that
// one takes, and a checksum. Usage: interleaved NUMBER
#include "problem.h"

enum { SHORT = 24, MEDIUM = 2000, LONG = 4 << 20 };

static unsigned long next_random(unsigned long *state)
{
    *state = *state * 6364136223846793005UL + 1442695040888963407UL;
    return *state >> 33;
}

static void fill(long n, double *x)
{
    for (long i = 0; i < n; i++)
        x[i] = small_whole(i);
}

static void blend(long n, double share, const double *x, double *y)
{
    for (long i = 0; i < n; i++)
        y[i] = share * x[i] + (1 - share) * y[i];
}

static double dot(long n, const double *x, const double *y)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static void smooth(long n, const double *from, double *to)
{
    for (long i = 1; i < n - 1; i++)
        to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
}

static double tiny_nests(double *x, double *y, long length, long turns)
{
    double sum = 0;
    for (long turn = 0; turn < turns; turn++) {
        blend(length, 0.25, x + turn % 64, y);
        sum += dot(length, x, y);
    }
    return sum;
}

static double tiny_nests_on_rows(double *x, double *y)
{
    unsigned long state = 1;
    for (long turn = 0; turn < 14000000; turn++)
        blend(SHORT, 0.5, x + next_random(&state) % (LONG / SHORT) * SHORT,
              y + next_random(&state) % (LONG / SHORT) * SHORT);
    return dot(LONG, x, y);
}

static double random_walk(double *x, long turns)
{
    unsigned long state = 1;
    double sum = 0;
    for (long turn = 0; turn < turns; turn++) {
        long i = (long)(next_random(&state) % LONG);
        sum += x[i];
        x[i] += (double)(turn & 1);
    }
    return sum;
}

static double element(const double *x, long i)
{
    return x[i];
}

// The loop holds a nest, so it cannot acquire once for all its turns.
static double reads_between_rare_nests(double *x, double *y)
{
    double sum = 0;
    for (long turn = 0; turn < 600000000; turn++) {
        sum += element(y, turn % LONG);
        if (turn % 60000000 == 0)
            smooth(LONG, x, y);
    }
    return sum;
}

static double edits_between_nests(double *x, double *y, long length, long edits, long turns)
{
    unsigned long state = 1;
    for (long turn = 0; turn < turns; turn++) {
        smooth(length, x, y);
        smooth(length, y, x);
        for (long edit = 0; edit < edits; edit++)
            x[next_random(&state) % length] += 1;
    }
    return dot(length, x, y);
}

static double recurrence_between_nests(double *x, double *y)
{
    for (long turn = 0; turn < 50; turn++) {
        smooth(LONG, x, y);
        for (long i = 1; i < LONG; i++)
            x[i] = 0.5 * x[i - 1] + 0.5 * y[i];
    }
    return x[LONG / 2];
}

static double tiny_nests_between_long_ones(double *x, double *y)
{
    double *small = new_doubles(2L * MEDIUM), sum = 0;
    fill(2L * MEDIUM, small);
    for (long turn = 0; turn < 70; turn++) {
        smooth(LONG, x, y);
        smooth(LONG, y, x);
        sum += tiny_nests(small, small + MEDIUM, SHORT, 300000);
    }
    free(small);
    return sum + x[LONG / 2];
}

static double short_lived_arrays(const double *x)
{
    double sum = 0;
    for (long turn = 0; turn < 3000000; turn++) {
        long length = 40 + turn % 200;
        double *scratch = new_doubles(length);
        fill(length, scratch);
        sum += dot(length, scratch, x + turn);
        free(scratch);
    }
    return sum;
}

static double run(long number, double *x, double *y)
{
    switch (number) {
    case 1:
        return tiny_nests(x, y, SHORT, 80000000);
    case 2:
        return tiny_nests(x, y, MEDIUM, 400000);
    case 3:
        return tiny_nests_on_rows(x, y);
    case 4:
        return tiny_nests_between_long_ones(x, y);
    case 5:
        return short_lived_arrays(x);
    case 6:
        return random_walk(x, 60000000);
    case 7:
        return reads_between_rare_nests(x, y);
    case 8:
        return edits_between_nests(x, y, 100000, 100, 10000);
    case 9:
        return edits_between_nests(x, y, LONG, 100000, 80);
    default:
        return recurrence_between_nests(x, y);
    }
}

int main(int count, char **arguments)
{
    long number = argument(count, arguments, 1);
    double *x = new_doubles(LONG), *y = new_doubles(LONG);
    // This spreads both arrays over the ranks.
    fill(LONG, x);
    fill(LONG, y);
    for (int turn = 0; turn < 10; turn++) {
        smooth(LONG, x, y);
        smooth(LONG, y, x);
    }
    double start = now();
    double result = run(number, x, y);
    print_result(now() - start, (long)result);
    free(x);
    free(y);
    return 0;
}
