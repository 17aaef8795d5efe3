// Time loops whose steps are so small that their time is the runtime's. Prints the microseconds of
// a step that is queued, and of one whose result the program waits for. Usage: steps COUNT
#include "problem.h"

enum { LENGTH = 128 };

static double x[LENGTH], y[LENGTH];

static void average(const double *from, double *to)
{
    for (int i = 1; i < LENGTH - 1; i++)
        to[i] = (from[i - 1] + from[i] + from[i + 1] + 1) / 4;
}

static long average_and_count(const double *from, double *to)
{
    long risen = 0;
    for (int i = 1; i < LENGTH - 1; i++) {
        to[i] = (from[i - 1] + from[i] + from[i + 1] + 1) / 4;
        risen += to[i] > from[i];
    }
    return risen;
}

int main(int count, char **arguments)
{
    long steps = argument(count, arguments, 1), risen = 0;
    double start = now();
    for (long step = 0; step < steps; step += 2) {
        average(x, y);
        average(y, x);
    }
    double middle = now();
    for (long step = 0; step < steps; step += 2) {
        risen += average_and_count(x, y);
        risen += average_and_count(y, x);
    }
    double end = now();
    printf("%.2f %.2f %ld\n", (middle - start) * 1e6 / (double)steps,
           (end - middle) * 1e6 / (double)steps, risen);
    return 0;
}
