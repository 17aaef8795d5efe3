// D2Q9 flow past a cylinder in a periodic channel. Usage: lattice_boltzmann [height] [steps]
#include <stdio.h>
#include <stdlib.h>

#define Q 9
#define AT(x, y, q) (((y) * nx + (x)) * Q + (q))

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};
static int nx, ny;

static double equilibrium(int q, double rho, double ux, double uy)
{
    double cu = 3 * (cx[q] * ux + cy[q] * uy);
    return weight[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

static void stream_and_collide(const double *f, double *next, const char *solid, double omega)
{
    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
            double in[Q], rho = 0, ux = 0, uy = 0;
            for (int q = 0; q < Q; q++) {
                in[q] = f[AT((x - cx[q] + nx) % nx, (y - cy[q] + ny) % ny, q)];
                rho += in[q];
                ux += cx[q] * in[q];
                uy += cy[q] * in[q];
            }
            ux /= rho;
            uy /= rho;
            for (int q = 0; q < Q; q++)
                if (solid[y * nx + x])
                    next[AT(x, y, q)] = in[opposite[q]];
                else
                    next[AT(x, y, q)] = in[q] + omega * (equilibrium(q, rho, ux, uy) - in[q]);
        }
}

int main(int argc, char **argv)
{
    ny = argc > 1 ? atoi(argv[1]) : 400;
    nx = 3 * ny;
    int steps = argc > 2 ? atoi(argv[2]) : 260;
    double *f = malloc(sizeof(double) * nx * ny * Q), *next = malloc(sizeof(double) * nx * ny * Q);
    char *solid = malloc((size_t)nx * ny);
    if (!f || !next || !solid) return 1;

    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++) {
            int dx = x - nx / 4, dy = y - ny / 2;
            solid[y * nx + x] = y == 0 || y == ny - 1 || dx * dx + dy * dy < ny * ny / 64;
            for (int q = 0; q < Q; q++) f[AT(x, y, q)] = equilibrium(q, 1, 0.05, 0);
        }
    for (int t = 0; t < steps; t++) {
        stream_and_collide(f, next, solid, 1.6);
        double *swap = f;
        f = next;
        next = swap;
    }

    double mass = 0, momentum = 0;
    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++)
            for (int q = 0; q < Q; q++) {
                mass += f[AT(x, y, q)];
                momentum += cx[q] * f[AT(x, y, q)];
            }
    printf("%.17g %.17g\n", mass, momentum);
    free(f);
    free(next);
    free(solid);
    return 0;
}
