// Compiled without errno, so that the roots are taken by vector instructions. For a negative
// operand these give the same NaN as libm, and no program that reads errno has its roots taken
// here.
#include <bpar/kernel.h>

BPAR_TARGET void bpar_roots(double *values, int count)
{
    for (int k = 0; k < count; k++)
        values[k] = __builtin_sqrt(values[k]);
}

BPAR_TARGET void bpar_rootsf(float *values, int count)
{
    for (int k = 0; k < count; k++)
        values[k] = __builtin_sqrtf(values[k]);
}
