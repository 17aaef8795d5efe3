// expect: distributed
// Sums and differences of products in neighbouring places, which gcc 12 would fuse in a kernel.
#include <complex.h>
#include <stdio.h>

enum { N = 512 };
typedef struct { double re, im; } Pair;
static const double signs[2] = {-1, 1};
static double complex z[N], w[N], zw[N];
static double x[2 * N], y[2 * N], out[2 * N];
static Pair p[N], q[N];

static Pair times(Pair a, Pair b)
{
    return (Pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void show(const void *data)
{
    unsigned long hash = 0;
    for (const unsigned char *byte = data; byte < (const unsigned char *)data + sizeof out; byte++)
        hash = hash * 31 + *byte;
    printf("%lx\n", hash);
}

int main(void)
{
    for (int i = 0; i < 2 * N; i++)
        x[i] = 1.0 / (i + 3), y[i] = 0.3 + 1.0 / (i + 7);
    for (int i = 0; i < N; i++) {
        z[i] = x[i] + I * y[i], w[i] = y[i + N] + I * x[i + N];
        p[i] = (Pair){x[i], y[i]};
    }
    for (int i = 0; i < N; i++)
        zw[i] = z[i] * w[i];
    show(zw);
    for (int i = 0; i < N; i++)
        q[i] = times(p[i], p[i]);
    show(q);
    for (int i = 0; i < N; i++) {
        double even = x[2 * i] * y[2 * i], odd = x[2 * i + 1] * y[2 * i + 1];
        out[2 * i] = even - x[2 * i];
        out[2 * i + 1] = odd + x[2 * i + 1];
    }
    show(out);
    for (int i = 0; i < N; i++) {
        out[2 * i] = -y[2 * i] + x[2 * i] * y[2 * i];
        out[2 * i + 1] = y[2 * i + 1] + x[2 * i + 1] * y[2 * i + 1];
    }
    show(out);
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 2; k++)
            out[2 * i + k] = x[2 * i + k] * y[2 * i + k] + signs[k] * x[2 * i + k];
    show(out);
    return 0;
}
