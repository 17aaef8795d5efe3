// Stockham's form: each pass splits `width` interleaved transforms by one factor of their length,
// into the other of two arrays, so nothing is left to reorder.
#include "forecast/statistics/fourier.h"

#include "common/memory.h"

#include <glib.h>

#include <string.h>

double complex turned(double turns)
{
    return cexp(2 * G_PI * I * turns);
}

static void split_by_four(const double complex *restrict from, double complex *restrict to,
                          long length, long width)
{
    long part = length / 4 * width;
    double complex step = turned(-1 / (double)length), once = 1;
    for (long p = 0; p < length / 4; p++, once *= step, from += width, to += 4 * width) {
        double complex twice = once * once, thrice = twice * once;
        for (long q = 0; q < width; q++) {
            double complex a = from[q], b = from[q + part];
            double complex c = from[q + 2 * part], d = from[q + 3 * part];
            double complex across = cimag(b - d) - I * creal(b - d);
            to[q] = a + c + (b + d);
            to[q + width] = once * (a - c + across);
            to[q + 2 * width] = twice * (a + c - (b + d));
            to[q + 3 * width] = thrice * (a - c - across);
        }
    }
}

static void split(const double complex *restrict from, double complex *restrict to, long length,
                  long width, long factor)
{
    long part = length / factor * width;
    double complex step = turned(-1 / (double)length), once = 1, root = turned(-1 / (double)factor);
    for (long p = 0; p < length / factor; p++, once *= step, from += width) {
        double complex twiddle = 1, point = 1;
        for (long k = 0; k < factor; k++, twiddle *= once, point *= root, to += width)
            for (long q = 0; q < width; q++) {
                double complex sum = from[q + (factor - 1) * part];
                for (long j = factor - 2; j >= 0; j--)
                    sum = sum * point + from[q + j * part];
                to[q] = twiddle * sum;
            }
    }
}

void fourier_transform(double complex *values, long count)
{
    g_autofree double complex *spare = ZEROED_NEW(double complex, count);
    double complex *from = values, *to = spare;
    for (long length = count, factor; length > 1; length /= factor) {
        for (factor = length % 4 == 0 ? 4 : 2; length % factor != 0;)
            factor++;
        if (factor == 4)
            split_by_four(from, to, length, count / length);
        else
            split(from, to, length, count / length, factor);
        from = to;
        to = to == spare ? values : spare;
    }
    if (from != values)
        memcpy(values, from, sizeof *values * count);
}
