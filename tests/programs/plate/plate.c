#include "plate.h"

#include <stdlib.h>

Plate *plate_new(int n)
{
    Plate *plate = malloc(sizeof *plate);
    if (!plate)
        exit(2);
    plate->n = n;
    plate->now = calloc((size_t)n * n, sizeof(double));
    plate->next = calloc((size_t)n * n, sizeof(double));
    plate->now[n * (n - 3) + 3] = 50;
    return plate;
}

void plate_free(Plate *plate)
{
    free(plate->now);
    free(plate->next);
    free(plate);
}

void advance(Plate *plate)
{
    double *old = plate->now;
    diffuse(plate->n, old, plate->next);
    plate->now = plate->next;
    plate->next = old;
}

void heat_centre(Plate *plate, double amount)
{
    plate->now[plate->n * (plate->n * 3 / 4) + plate->n / 2] += amount;
}
