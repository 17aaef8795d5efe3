// expect: distributed
// A launch reads scalars ahead of the loop, which may never reach them.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    printf("%g\n", x[N - 1]);
    return 0;
}
