#include "plate.h"

double hottest(const double *cells, long count)
{
    double top = 0;
    for (long i = 0; i < count; i++)
        if (cells[i] > top)
            top = cells[i];
    return top;
}

double checksum(const double *cells, long count)
{
    double sum = 0;
    while (count--)
        sum = sum * 0.999 + *cells++;
    return sum;
}
