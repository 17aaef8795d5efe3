// expect: distributed
// Serial code whose acquires must draw no warning, and must not fault where the code does not.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 2003

struct __attribute__((packed)) tight {
    char tag;
    double value;
};
union view {
    double real[N];
    unsigned long bits[N];
};

static double a[N];
static struct tight packed[N];
static union view both;
static const double weights[3] = {0.25, 0.5, 0.25};

static void stir(double *v)
{
    for (int i = 0; i < N; i++)
        v[i] = v[i] * weights[1] + i;
}

static double *remembered(void)
{
    static double store[N];
    stir(store);
    return store;
}

static double set_in_one_branch(int wanted, int rounds)
{
    double *v, sum = 0;
    int k;
    if (wanted) {
        v = malloc(N * sizeof *v);
        k = N - 1;
        memset(v, 0, N * sizeof *v);
        stir(v);
    }
    stir(a);
    while (rounds /= 2)
        if (wanted)
            sum += v[rounds] + a[k];
    if (wanted)
        free(v);
    return sum;
}

static int count_upper(const char *text)
{
    int count = 0;
    while (*text)
        count += !!isupper((unsigned char)*text++);
    return count;
}

int main(int argc, char **argv)
{
    double unwritten[N];
    double _Complex z = 0;
    char text[N];
    int i, exponent;
    (void)argv;
    for (i = 0; i < N; i++)
        unwritten[i] = i;
    stir(unwritten);
    frexp(unwritten[N - 1], &exponent);
    for (i = 0; i < N; i++)
        text[i] = (char)(i < N - 1 ? 'A' + i % 40 : 0);
    printf("%d %d\n", exponent, count_upper(text));
    stir(a);
    packed[N - 1].value = a[N - 1];
    for (i = 0; i < 2; i++)
        ((double *)&z)[i] = a[N - 1 - i];
    stir(both.real);
    printf("%lx %a %a\n", both.bits[N - 1], packed[N - 1].value, __imag__ z);
    printf("%a\n", remembered()[N - 1]);
    printf("%a\n", argc > 5 ? a[N / (argc - 1)] : a[N - argc]);
    printf("%a\n", set_in_one_branch(argc, 9));
    printf("%a\n", set_in_one_branch(argc - 1, 9));
    return 0;
}
