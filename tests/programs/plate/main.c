/* A program of several files, none of which holds both the time loop and a nest. */
#include "plate.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = 200, steps = argc > 1 ? atoi(argv[1]) : 10;
    Plate *plate = plate_new(n);
    for (int t = 0; t < steps; t++) {
        heat_centre(plate, 1.0 + t);
        advance(plate);
        double top = hottest(plate->now, (long)n * n);
        if (t % 5 == 0)
            printf("%d %a %a\n", t, top, plate->now[n * (n - 2) + 3]);
    }
    printf("%a\n", checksum(plate->now, (long)n * n));
    plate_free(plate);
    return 0;
}
