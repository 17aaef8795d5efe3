// The discrete Fourier transform, for any length.
#pragma once

#include <complex.h>

// In place, with the kernel e^(-2 pi i j k / count). Its time grows with count times the sum of
// count's prime factors.
void fourier_transform(double complex *values, long count);

// The point so many turns round the unit circle.
double complex turned(double turns);

static inline double power_of(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}
