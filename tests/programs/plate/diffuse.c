#include "plate.h"

void diffuse(int n, const double *from, double *to)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = (from[(i - 1) * n + j] + from[(i + 1) * n + j] + from[i * n + j - 1] +
                             from[i * n + j + 1] + from[i * n + j]) / 5;
}
