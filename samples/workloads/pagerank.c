// PageRank of a random web whose links favour old pages. Usage: pagerank [pages] [iterations]
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint32_t pages;
    size_t *first_link; // the links into page v are first_link[v] .. first_link[v + 1] - 1
    uint32_t *source, *out_degree;
} Graph;

static uint64_t state = 88172645463325252u;

static double uniform(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 11) / 9007199254740992.0;
}

static Graph random_web(uint32_t pages)
{
    Graph g = {pages, malloc((pages + 1) * sizeof(size_t)), NULL, calloc(pages, sizeof(uint32_t))};
    if (!g.first_link || !g.out_degree) exit(1);
    g.first_link[0] = 0;
    for (uint32_t v = 0; v < pages; v++)
        g.first_link[v + 1] = g.first_link[v] + (size_t)(12 * uniform() * sqrt(pages / (v + 1.0)));
    if (!(g.source = malloc(g.first_link[pages] * sizeof(uint32_t)))) exit(1);
    for (size_t e = 0; e < g.first_link[pages]; e++) {
        g.source[e] = (uint32_t)(uniform() * pages);
        g.out_degree[g.source[e]]++;
    }
    return g;
}

int main(int argc, char **argv)
{
    Graph g = random_web(argc > 1 ? atoi(argv[1]) : 1000000);
    int iterations = argc > 2 ? atoi(argv[2]) : 50;
    const double damping = 0.85;
    double *rank = malloc(g.pages * sizeof(double)), *share = malloc(g.pages * sizeof(double));
    if (!rank || !share || g.pages == 0) return 1;

    for (uint32_t v = 0; v < g.pages; v++) rank[v] = 1.0 / g.pages;
    for (int it = 0; it < iterations; it++) {
        double dangling = 0;
        for (uint32_t v = 0; v < g.pages; v++) {
            if (g.out_degree[v] == 0) dangling += rank[v];
            share[v] = g.out_degree[v] ? rank[v] / g.out_degree[v] : 0;
        }
        double base = (1 - damping + damping * dangling) / g.pages;
        for (uint32_t v = 0; v < g.pages; v++) {
            double sum = 0;
            for (size_t e = g.first_link[v]; e < g.first_link[v + 1]; e++) sum += share[g.source[e]];
            rank[v] = base + damping * sum;
        }
    }

    uint32_t top = 0;
    double entropy = 0;
    for (uint32_t v = 0; v < g.pages; v++) {
        entropy -= rank[v] * log(rank[v]);
        if (rank[v] > rank[top]) top = v;
    }
    printf("%u %.17g %.17g\n", top, rank[top], entropy);
    return 0;
}
