// expect: distributed
#include <stdio.h>
#include <tgmath.h>

enum { N = 500 };
static float f[N];
static double d[N];
static long double l[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        double complex z = i + 0.5 * I;
        f[i] = sqrt(i + 0.1f) + pow(i * 0.3f, 1.5f) + fabs((float complex)z);
        d[i] = sqrt(i) + pow(f[i], 1.5) + creal(sqrt(z)) + cimag(conj(z)) + fmax(f[i], i);
        l[i] = log(i + 1.0L) + ldexp(d[i], 3) + lround(f[i]) + creal(d[i]) + carg(f[i]);
    }
    printf("%a %a %La\n", f[N - 1], d[N - 1], l[N - 1]);
    return 0;
}
