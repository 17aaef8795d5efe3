// A Lennard-Jones crystal, with neighbour lists. Usage: molecular_dynamics [cells] [steps]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_NEIGHBOURS 128
#define CUTOFF 2.5
#define SKIN 0.4

static int atoms;
static double box;
static double (*position)[3], (*velocity)[3], (*force)[3];
static int *neighbour_count, (*neighbour)[MAX_NEIGHBOURS];

static double nearest_image(double d)
{
    if (d > box / 2) return d - box;
    if (d < -box / 2) return d + box;
    return d;
}

static void find_neighbours(void)
{
    for (int i = 0; i < atoms; i++) {
        int count = 0;
        for (int j = 0; j < atoms; j++) {
            double r2 = 0;
            for (int k = 0; k < 3; k++) {
                double d = nearest_image(position[i][k] - position[j][k]);
                r2 += d * d;
            }
            if (j != i && r2 < (CUTOFF + SKIN) * (CUTOFF + SKIN) && count < MAX_NEIGHBOURS)
                neighbour[i][count++] = j;
        }
        neighbour_count[i] = count;
    }
}

static double compute_forces(void)
{
    double potential = 0;
    for (int i = 0; i < atoms; i++) {
        double fx = 0, fy = 0, fz = 0, own = 0;
        for (int k = 0; k < neighbour_count[i]; k++) {
            int j = neighbour[i][k];
            double dx = nearest_image(position[i][0] - position[j][0]);
            double dy = nearest_image(position[i][1] - position[j][1]);
            double dz = nearest_image(position[i][2] - position[j][2]);
            double r2 = dx * dx + dy * dy + dz * dz;
            if (r2 > CUTOFF * CUTOFF) continue;
            double inverse6 = 1 / (r2 * r2 * r2), f = 24 * inverse6 * (2 * inverse6 - 1) / r2;
            fx += f * dx;
            fy += f * dy;
            fz += f * dz;
            own += 2 * inverse6 * (inverse6 - 1);
        }
        force[i][0] = fx;
        force[i][1] = fy;
        force[i][2] = fz;
        potential += own;
    }
    return potential;
}

int main(int argc, char **argv)
{
    int cells = argc > 1 ? atoi(argv[1]) : 12;
    int steps = argc > 2 ? atoi(argv[2]) : 300;
    const double basis[4][3] = {{0, 0, 0}, {.5, .5, 0}, {.5, 0, .5}, {0, .5, .5}};
    const double spacing = 1.6, dt = 0.002;
    atoms = 4 * cells * cells * cells;
    box = cells * spacing;
    position = malloc(atoms * sizeof *position);
    velocity = malloc(atoms * sizeof *velocity);
    force = malloc(atoms * sizeof *force);
    neighbour = malloc(atoms * sizeof *neighbour);
    neighbour_count = malloc(atoms * sizeof *neighbour_count);
    if (!position || !velocity || !force || !neighbour || !neighbour_count) return 1;

    for (int i = 0; i < atoms; i++) {
        int cell = i / 4, corner[3] = {cell % cells, cell / cells % cells, cell / cells / cells};
        for (int k = 0; k < 3; k++) {
            position[i][k] = (corner[k] + basis[i % 4][k]) * spacing;
            velocity[i][k] = (double)rand() / RAND_MAX - 0.5;
        }
    }

    double potential = 0, kinetic = 0;
    for (int step = 0; step < steps; step++) {
        if (step % 50 == 0) find_neighbours();
        potential = compute_forces();
        kinetic = 0;
        for (int i = 0; i < atoms; i++)
            for (int k = 0; k < 3; k++) {
                velocity[i][k] += dt * force[i][k];
                position[i][k] += dt * velocity[i][k];
                kinetic += 0.5 * velocity[i][k] * velocity[i][k];
            }
    }
    printf("%.17g %.17g\n", potential / atoms, kinetic / atoms);
    return 0;
}
