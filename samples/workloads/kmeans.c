// Lloyd's k-means clustering of synthetic measurements. Usage: kmeans [points] [iterations]
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FEATURES 24
#define CLUSTERS 48

static double centre[CLUSTERS][FEATURES];

static double squared_distance(const double *a, const double *b)
{
    double sum = 0;
    for (int f = 0; f < FEATURES; f++) sum += (a[f] - b[f]) * (a[f] - b[f]);
    return sum;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 200000;
    int iterations = argc > 2 ? atoi(argv[2]) : 25;
    double(*point)[FEATURES] = malloc(n * sizeof *point);
    int *label = calloc(n, sizeof *label);
    if (!point || !label || n < CLUSTERS) return 1;

    srand(7);
    for (int i = 0; i < n; i++) {
        int group = rand() % 61;
        for (int f = 0; f < FEATURES; f++)
            point[i][f] = (group * (f + 3)) % 17 + 6.0 * rand() / RAND_MAX;
    }
    memcpy(centre, point, sizeof centre);

    double inertia = 0;
    for (int it = 0; it < iterations; it++) {
        int moved = 0;
        inertia = 0;
        for (int i = 0; i < n; i++) {
            int nearest = 0;
            double least = DBL_MAX;
            for (int c = 0; c < CLUSTERS; c++) {
                double d = squared_distance(point[i], centre[c]);
                if (d < least) {
                    least = d;
                    nearest = c;
                }
            }
            if (label[i] != nearest) moved++;
            label[i] = nearest;
            inertia += least;
        }
        if (moved == 0) break;

        double sum[CLUSTERS][FEATURES] = {{0}};
        int members[CLUSTERS] = {0};
        for (int i = 0; i < n; i++) {
            members[label[i]]++;
            for (int f = 0; f < FEATURES; f++) sum[label[i]][f] += point[i][f];
        }
        for (int c = 0; c < CLUSTERS; c++)
            if (members[c] > 0)
                for (int f = 0; f < FEATURES; f++) centre[c][f] = sum[c][f] / members[c];
    }
    printf("%.17g %.17g\n", inertia, centre[CLUSTERS / 2][3]);
    free(point);
    free(label);
    return 0;
}
