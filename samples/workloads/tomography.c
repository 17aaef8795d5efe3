// Filtered back-projection of a phantom of discs. Usage: tomography [side] [angles]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979f

static const struct {
    float x, y, radius, density;
} discs[] = {{0, 0, 0.8f, 1}, {0.3f, 0.1f, 0.2f, 0.5f}, {-0.25f, -0.3f, 0.15f, -0.4f}};

static float **new_matrix(int rows, int columns)
{
    float **m = malloc(rows * sizeof *m);
    if (!m) exit(1);
    for (int i = 0; i < rows; i++)
        if (!(m[i] = calloc(columns, sizeof **m))) exit(1);
    return m;
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 900;
    int angles = argc > 2 ? atoi(argv[2]) : 720;
    int bins = side * 3 / 2;
    float **sinogram = new_matrix(angles, bins), **filtered = new_matrix(angles, bins);
    float **image = new_matrix(side, side), *ramp = new_matrix(1, bins)[0];
    float pitch = 2.0f / side;

    for (int a = 0; a < angles; a++)
        for (int b = 0; b < bins; b++)
            for (int d = 0; d < 3; d++) {
                float theta = PI * a / angles;
                float s = (b - bins / 2) * pitch - discs[d].x * cosf(theta) - discs[d].y * sinf(theta);
                float chord = discs[d].radius * discs[d].radius - s * s;
                if (chord > 0) sinogram[a][b] += 2 * discs[d].density * sqrtf(chord);
            }

    ramp[0] = 0.25f;
    for (int k = 1; k < bins; k += 2) ramp[k] = -1 / (PI * PI * k * k);
    for (int a = 0; a < angles; a++)
        for (int b = 0; b < bins; b++) {
            double sum = 0;
            for (int k = 0; k < bins; k++) sum += ramp[abs(b - k)] * sinogram[a][k];
            filtered[a][b] = sum / pitch;
        }

    for (int a = 0; a < angles; a++) {
        float c = cosf(PI * a / angles), s = sinf(PI * a / angles);
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                float position = (x - side / 2) * c + (y - side / 2) * s + bins / 2;
                int b = (int)position;
                float fraction = position - b;
                image[y][x] += (1 - fraction) * filtered[a][b] + fraction * filtered[a][b + 1];
            }
    }

    double energy = 0;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) energy += image[y][x] * image[y][x];
    printf("%.17g %.9g\n", energy, image[side / 2][side / 2] * PI / angles);
    return 0;
}
