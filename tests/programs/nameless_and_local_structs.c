// expect: distributed
// Nests over structs that the end of the file cannot name.
#include <stdio.h>
#include <stdlib.h>

#define N 503

static struct {
    double x, y;
    struct {
        float speed;
    } motion[2];
} points[N], origin = {1, 2, {{3}, {4}}};

static const struct {
    int weight;
} weights[3] = {{3}, {5}, {7}};

struct cloud {
    int count;
    struct {
        long mass;
    } *drops, fixed[N];
};

typedef struct {
    short level;
} *Gauges;

static void at_file_scope(int n)
{
    static struct cloud cloud;
    Gauges gauges = malloc(n * sizeof *gauges);
    cloud.drops = malloc(n * sizeof *cloud.drops);
    for (int i = 0; i < n; i++) {
        points[i] = origin;
        points[i].x += i;
        points[i].motion[1].speed = i / 3.0f;
    }
    for (int i = 0; i < n; i++)
        cloud.drops[i].mass = cloud.fixed[i].mass = i * 2;
    for (int i = 0; i < n; i++)
        gauges[i].level = cloud.drops[n - 1 - i].mass + weights[i % 3].weight;
    printf("%g %g %ld %d\n", points[n - 1].x, points[n / 2].motion[1].speed, cloud.fixed[n - 2].mass,
           gauges[n - 9].level);
}

static void number(int n, double (*rows)[n], int j)
{
    for (int i = 0; i < n; i++)
        rows[j][i] = i - j;
}

static void in_a_function(int n)
{
    typedef struct {
        double re, im;
    } Pair;
    struct node {
        char tag;
        Pair value[2];
        struct node *next;
        struct cloud *owner;
    } *nodes = calloc(n, sizeof *nodes);
    struct {
        int count;
        Pair *items;
    } list = {n, malloc(3 * n * sizeof(Pair))}, *handle = &list;
    Pair turn = {0.6, 0.8};
    for (int i = 0; i < handle->count; i++)
        handle->items[i] = (Pair){i, 1};
    for (int i = 0; i < n; i++) {
        Pair z = list.items[i];
        nodes[i].value[1].re = z.re * turn.re - z.im * turn.im;
        nodes[i].value[0] = z;
        nodes[i].tag = 'a' + i % 26;
    }
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < n; i++)
            ((Pair(*)[n])list.items)[j][i].im = i + j;
    for (int j = 4; j < 6; j++)
        number(n, (void *)list.items, j);
    Pair(*rows)[n] = (void *)list.items;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < n; i++)
            rows[j][i].im += j * i;
    printf("%g %g %c %g\n", nodes[n - 1].value[1].re, nodes[n / 2].value[0].re, nodes[n - 3].tag,
           list.items[3 * n - 1].im);
}

static void with_other_layouts(int n)
{
    struct __attribute__((packed)) {
        char tag;
        double value;
    } tight[N];
    struct {
        unsigned low : 3, high : 9;
    } bits[N];
    struct {
        char tag;
        _Alignas(16) int value;
    } wide[N];
    for (int i = 0; i < n; i++)
        tight[i].value = i;
    for (int i = 0; i < n; i++)
        bits[i].high = i;
    for (int i = 0; i < n; i++)
        wide[i].value = i;
    printf("%g %d %d\n", tight[n - 1].value, bits[n - 1].high, wide[n - 1].value);
}

int main(int argc, char **argv)
{
    (void)argv;
    at_file_scope(N * argc);
    in_a_function(N * argc);
    with_other_layouts(N * argc);
    return 0;
}

#pragma pack(1)
