// expect: distributed
// A launch reads scalars ahead of the loop, which may never reach them.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 500 };
static double x[N];

struct field {
    double scale;
};

struct model {
    int has_field;
    struct field *field;
};

__attribute__((noinline)) static void apply(const struct model *model)
{
    for (int i = 0; i < N; i++) {
        x[i] += i;
        if (model->has_field)
            x[i] *= model->field->scale;
    }
}

__attribute__((noinline)) static void pick(const int *lengths, int k)
{
    for (int i = 0; i < N; i++)
        if (k != INT_MAX)
            for (int j = 0; j < lengths[k]; j++)
                x[i] += j;
}

__attribute__((noinline)) static void weigh(int is_weighted, const double *weight)
{
    for (int i = 0; i < N; i++) {
        x[i] += i;
        if (is_weighted)
            x[i] *= *weight;
    }
}

__attribute__((noinline)) static void fill(int most, const int *lengths, int k)
{
    for (int i = 0; i < most && i < lengths[k]; i++)
        x[i] += i;
}

__attribute__((noinline)) static void damp(int is_damped)
{
    double rate, least;
    if (is_damped)
        rate = x[3], least = x[4];
    for (int i = 0; i < N; i++) {
        x[i] += i;
        if (is_damped)
            x[i] = least + x[i] * exp(-1 / rate);
    }
}

int main(int argc, char **argv)
{
    struct model model;
    memset(&model, 0x55, sizeof model);
    model.has_field = !argv[0];
    apply(&model);

    model = (struct model){1, calloc(64 << 20, 1)};
    model.field->scale = 3;
    apply(&model);
    free(model.field);
    model.has_field = 0;
    apply(&model);

    int lengths[] = {4, 5};
    pick(lengths, argc);
    pick(lengths, INT_MAX - 1 + argc);
    fill(argc - 1, lengths, INT_MAX - 1 + argc);

    damp(argc);
    damp(argc - 1);

    // The end of an array, where a guard page begins.
    enum { BYTES = 1 << 16 };
    double *weights = mmap(NULL, 2 * BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(weights, BYTES, PROT_READ | PROT_WRITE);
    weights[0] = 0.5;
    weigh(argc, weights);
    weigh(argc - 1, weights + BYTES / sizeof *weights);
    printf("%g\n", x[N - 1]);
    return 0;
}
