// expect: distributed
// One generator serves all iterations. It must stand where the original leaves it, too.
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define position 1003 // a word that the runtime's header uses too
enum { N = position, M = 37 };
static double x[N], grid[N][M];
static int counts[M + 1];

static void show(const char *name, double next)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum = sum / 2 + x[i] + grid[i][i % M] + counts[i % M];
    printf("%s %a %a\n", name, sum, next);
}

static void draw_all(int n, int m)
{
    for (int i = 0; i < n; i++) {
        x[i] = rand();
        for (int j = 0; j < m; j++)
            grid[i][j] = drand48() + random() % 7;
        lrand48();
        x[i] += mrand48();
    }
    for (int i = 0; i < n; i++) {
        double level = drand48();
        for (int j = 0; j < m; j++)
            level = level / 2 + grid[0][j];
        x[i] += level;
        counts[(int)(drand48() * M)]++;
    }
    show("libc", rand() + drand48());
}

static void of_the_library(void)
{
    static int32_t small[8], usual[32];
    draw_all(N, M);
    srand(3);
    srand48(4);
    draw_all(N, 0);
    draw_all(0, M);
    lcong48((unsigned short[]){1, 2, 3, 69, 5, 6, 7});
    char *first = initstate(5, (char *)small, sizeof small);
    draw_all(N, 2);
    initstate(6, (char *)usual, sizeof usual);
    draw_all(N - 1, 3);
    setstate(first);
    printf("%d %d\n", usual[0], usual[9]);
    draw_all(N, 1);
}

typedef struct {
    uint64_t state, stream;
} Pcg;

static uint32_t permuted(Pcg *pcg)
{
    uint64_t old = pcg->state;
    pcg->state = old * 6364136223846793005U + (pcg->stream | 1);
    uint32_t mixed = (uint32_t)((old >> 18 ^ old) >> 27), turn = (uint32_t)(old >> 59);
    return mixed >> turn | mixed << (-turn & 31);
}

static uint32_t shifted(uint32_t *state)
{
    uint32_t bits = *state;
    bits ^= bits << 13;
    bits ^= bits >> 17;
    bits ^= bits << 5;
    return *state = bits;
}

static void walk(Pcg *pcg, uint32_t bits, int m)
{
    for (int i = 0; i < N; i++) {
        int heads = 0;
        for (int j = 0; j < m; j++)
            heads += (permuted(pcg) ^ shifted(&bits)) & 1;
        counts[heads]++;
    }
    show("walk", permuted(pcg) + (double)bits);
}

// A seed may exceed the modulus or the mask, or be negative.
static void reduced(long seed, unsigned long masked, unsigned short tiny)
{
    for (int i = N; i-- > 0;) {
        x[i] = (double)seed + (double)masked + tiny;
        seed = (seed * 9301 + 49297) % 233280;
        masked = (masked * 1103515245 + 12345) & 0x7fffffff;
        tiny = (unsigned short)(tiny * 25173 + 13849);
    }
    show("reduced", (double)seed + (double)masked + tiny);
}

static void integrate(unsigned seed)
{
    double sum = 0;
    for (long k = 0; k < 5000; k++) {
        double u = rand_r(&seed) / (double)RAND_MAX;
        sum += exp(-u * u);
    }
    show("integral", sum + seed);
}

int main(void)
{
    of_the_library();
    Pcg pcg = {42, 54};
    walk(&pcg, 2463534242U, M);
    walk(&pcg, 1, 3);
    walk(&pcg, 1, 0);
    reduced(1, 2, 3);
    reduced(4000000000, 1UL << 40, 65535);
    reduced(1L << 40, 0, 0);
    reduced(-99, 0, 0);
    integrate(17);
    return 0;
}
