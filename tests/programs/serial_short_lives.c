// expect: distributed
// Nests work on memory that dies soon after, and whose addresses are then used for other data.
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1501

typedef struct {
    double v[N];
} Vector;

static double kept[N];

static void fill(double *v, int n, double seed)
{
    for (int i = 0; i < n; i++)
        v[i] = seed + i * 0.25;
}

static void keep(const double *v, int n)
{
    for (int i = 0; i < n; i++)
        kept[i] = kept[i] * 0.5 + v[i];
}

// Overwrites the stack that the functions before it have used.
static __attribute__((noinline)) double scribble(int seed)
{
    volatile double noise[3 * N];
    for (int i = 0; i < 3 * N; i++)
        noise[i] = seed + i;
    return noise[seed] + kept[N - 1] + kept[2];
}

static void on_stack(int n)
{
    double fixed[N], varying[n];
    fill(fixed, N, 1);
    fill(varying, n, 2);
    keep(fixed, N);
    if (n % 2)
        return;
    keep(varying, n);
}

static void from_alloca(int n)
{
    double *v = alloca(n * sizeof *v);
    fill(v, n, 3);
    keep(v, n);
}

static Vector by_value(Vector x)
{
    for (int i = 0; i < N; i++)
        x.v[i] = x.v[i] * 3 + 1;
    return x;
}

static void unnamed(void)
{
    keep((double[]){7, 8, 9, 10, 11, 12}, 6);
}

static void tiny(void)
{
    double one, three[3];
    fill(&one, 1, 4);
    fill(three, 3, one);
    keep(three, 3);
}

static void jumped_over(int skip)
{
    if (skip)
        goto late;
    double v[N];
    fill(v, N, 5);
late:
    fill(v, N, 6);
    keep(v, N);
}

static void print_and_free(double **v)
{
    printf("%a\n", (*v)[N - 1]);
    free(*v);
}

static void cleaned_up(void)
{
    __attribute__((cleanup(print_and_free))) double *v = malloc(N * sizeof *v);
    fill(v, N, 7);
    keep(v, N);
}

static void through_pointers(void)
{
    void (*drop)(void *) = free, (*use)(const double *, int) = keep;
    double *v = malloc(N * sizeof *v);
    fill(v, N, 8);
    use(v, N);
    fill(v, N, 9);
    keep(v, N);
    drop(v);
}

static void one_based(void)
{
    double *block = malloc(N * sizeof *block), *v = block - 1, sum = 0;
    fill(block, N, 10);
    for (int i = N; i > 1; i /= 2)
        sum += v[i];
    printf("%a\n", sum);
    free(block);
}

static __attribute__((destructor)) void at_the_end(void)
{
    printf("%a\n", kept[N - 1]);
}

int main(void)
{
    static Vector vector;
    for (int t = 0; t < 3; t++) {
        double fresh[N] = {t};
        keep(fresh, N);
        fill(fresh, N, t);
        on_stack(N - t);
        printf("%a\n", scribble(1));
        from_alloca(N - t);
        printf("%a\n", scribble(2));
        vector = by_value(vector);
        keep(vector.v, N);
        unnamed();
        printf("%a\n", scribble(3));
        tiny();
        printf("%a\n", scribble(4));
        jumped_over(t % 2);
        printf("%a\n", scribble(5));
        cleaned_up();
        through_pointers();
        one_based();
    }
    keep(vector.v, N);
    return 0;
}
