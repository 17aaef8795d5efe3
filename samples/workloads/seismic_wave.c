// An acoustic shot in layered rock, to eighth order in space. Usage: seismic_wave [n] [steps]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 4
#define SPONGE 20

static const float coefficient[RADIUS + 1] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};

static float ricker(float time, float frequency)
{
    float a = 3.14159265f * frequency * (time - 1 / frequency);
    return (1 - 2 * a * a) * expf(-a * a);
}

int main(int argc, char **argv)
{
    const int nz = argc > 1 ? atoi(argv[1]) : 1200, nx = 2 * nz;
    const int steps = argc > 2 ? atoi(argv[2]) : 700;
    const float dx = 5, dt = 0.0006f;
    size_t cells = (size_t)nz * nx;
    float *past = calloc(cells, sizeof(float)), *now = calloc(cells, sizeof(float));
    float *courant = malloc(cells * sizeof(float)), *damping = malloc(cells * sizeof(float));
    float *trace = calloc((size_t)steps * nx, sizeof(float));
    if (!past || !now || !courant || !damping || !trace || nz < 3 * SPONGE) return 1;

    for (int z = 0; z < nz; z++)
        for (int x = 0; x < nx; x++) {
            float speed = 1800 + 400 * ((z + x / 8) * 4 / nz);
            int edge = x < nx - 1 - x ? x : nx - 1 - x;
            if (nz - 1 - z < edge) edge = nz - 1 - z;
            courant[z * nx + x] = speed * speed * dt * dt / (dx * dx);
            damping[z * nx + x] = edge < SPONGE ? 1 - 0.004f * (SPONGE - edge) : 1;
            now[z * nx + x] = past[z * nx + x] = 1e-4f * sinf(0.11f * x) * cosf(0.07f * z);
        }

    for (int t = 0; t < steps; t++) {
        for (int z = RADIUS; z < nz - RADIUS; z++)
            for (int x = RADIUS; x < nx - RADIUS; x++) {
                int i = z * nx + x;
                float laplacian = 2 * coefficient[0] * now[i];
                for (int r = 1; r <= RADIUS; r++)
                    laplacian += coefficient[r] *
                                 (now[i - r] + now[i + r] + now[i - r * nx] + now[i + r * nx]);
                past[i] = damping[i] * (2 * now[i] - past[i] + courant[i] * laplacian);
            }
        past[SPONGE * nx + nx / 2] += ricker(t * dt, 25);
        for (int x = 0; x < nx; x++) trace[(size_t)t * nx + x] = past[2 * RADIUS * nx + x];
        float *swap = past;
        past = now;
        now = swap;
    }

    double recorded = 0, field = 0;
    for (size_t i = 0; i < (size_t)steps * nx; i++) recorded += trace[i] * trace[i];
    for (size_t i = 0; i < cells; i++) field += now[i] * now[i];
    printf("%.17g %.17g\n", recorded, field);
    free(past);
    free(now);
    free(courant);
    free(damping);
    free(trace);
    return 0;
}
