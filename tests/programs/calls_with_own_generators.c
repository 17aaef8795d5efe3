// expect: distributed
/* Random numbers from a state that each iteration has to itself, drawn amid other operands. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 61 };

typedef struct {
    uint64_t s[2];
    int has_spare;
    double spare;
} Generator;

typedef struct {
    double x, v;
    Generator rng;
} Particle;

static long evaluations;

static double uniform(uint64_t *x)
{
    *x ^= *x << 13;
    *x ^= *x >> 7;
    *x ^= *x << 17;
    return (*x >> 11) * 0x1p-53;
}

static uint64_t rotate(uint64_t x, int k) { return (x << k) | (x >> (64 - k)); }

static uint64_t next(Generator *g)
{
    uint64_t a = g->s[0], b = g->s[1], result = a + b;
    b ^= a;
    g->s[0] = rotate(a, 24) ^ b ^ (b << 16);
    g->s[1] = rotate(b, 37);
    return result;
}

static double real(Generator *g) { return (next(g) >> 11) * 0x1p-53; }

static double normal(Generator *g)
{
    if (g->has_spare) {
        g->has_spare = 0;
        return g->spare;
    }
    double u, v, s;
    do {
        u = 2 * real(g) - 1;
        v = 2 * real(g) - 1;
        s = u * u + v * v;
    } while (s >= 1 || s == 0);
    s = sqrt(-2 * log(s) / s);
    g->spare = v * s;
    g->has_spare = 1;
    return u * s;
}

static Generator seeded(uint64_t seed)
{
    Generator g = {{seed * 0x9E3779B97F4A7C15u + 1, ~seed}, 0, 0};
    return g;
}

static double counted(double x)
{
    evaluations++;
    return x * x;
}

/* The two may be one array, which only the launch can tell. */
static void kick(uint64_t *state, uint64_t *marks, int n)
{
    for (int i = 0; i < n; i++)
        marks[i] = uniform(&state[i]) * 1000 + 1;
}

int main(void)
{
    static uint64_t seed[N], marks[N];
    static double weight[5] = {.1, .3, .5, .7, .9}, path[N];
    static int spin[N][N];
    Particle *p = malloc(N * sizeof *p);
    for (int i = 0; i < N; i++) {
        seed[i] = 88172645463325252u + i * 7919;
        p[i] = (Particle){i, 0, seeded(i)};
    }
    for (int t = 0; t < 3; t++) {
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                spin[i][j] += uniform(&seed[i]) < weight[spin[i][j] + j % 2];
        for (int i = 0; i < N; i++) {
            p[i].v += 0.1 * normal(&p[i].rng) - p[i].x * 0.01;
            p[i].x += p[i].v;
        }
    }
    double payoff = 0;
    for (int i = 0; i < N; i++) {
        Generator g = seeded(i + 99);
        double price = 100;
        for (int t = 0; t < 20; t++)
            price *= exp(weight[t % 5] * 0.01 + 0.02 * normal(&g));
        path[i] = counted(price) - counted(p[i].x);
        payoff += fmax(price - 100, 0);
    }
    kick(seed, marks, N);
    kick(seed, seed, N);
    for (int i = 0; i < N; i++)
        printf("%d %a %a %lu %lu\n", spin[i][i], p[i].x, path[i], (unsigned long)marks[i],
               (unsigned long)seed[i]);
    printf("%a %ld\n", payoff, evaluations);
    free(p);
    return 0;
}
