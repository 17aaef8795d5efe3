// expect: distributed
// Doubles that are rounded to floats and widened again, which gcc 12 would not round in a kernel.
#include <stdio.h>

enum { N = 99 };
static double a[N], b[N], c[N];

int main(void)
{
    for (int i = 0; i < N; i++) a[i] = i * 7 % 101 / 67.0 - 0.4;
    for (int n = 5; n < N; n++) {
        double sum = 0.1;
        for (int i = 2; i < n - 2; i++) {
            b[i] = (a[i + 1] + a[i]) * a[i];
            sum += (float)a[i];
        }
        for (int i = 0; i < n; i++) {
            float single = 1;
            single *= a[i];
            c[i] = single;
        }
        printf("%a %a %a %a\n", sum, b[n / 2], c[n - 1], c[n - 2]);
    }
    return 0;
}
