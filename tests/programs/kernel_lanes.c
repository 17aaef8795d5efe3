// expect: distributed
// Iterations that run as vector lanes, at counts that fill no whole strip.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const char *name, const void *data, size_t bytes)
{
    unsigned long long hash = 14695981039346656037ULL;
    for (size_t k = 0; k < bytes; k++) hash = (hash ^ ((const unsigned char *)data)[k]) * 1099511628211ULL;
    printf("%s %016llx\n", name, hash);
}

static double *noise(size_t count)
{
    double *values = malloc(count * sizeof *values);
    if (!values) exit(1);
    for (size_t k = 0; k < count; k++) values[k] = rand() % 2001 / 1000.0 - 1;
    return values;
}

static void ragged_ends(int n, int m, const double *x, double *y, double *r)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < m && k <= i; k++) sum += x[k] * x[i - k];
        y[i] = sum;
    }
    for (int lag = 0; lag < n; lag++) {
        r[lag] = 0;
        for (int i = lag; i < n - 3; i++) r[lag] += x[i] * x[i - lag];
    }
}

static void nearest(int n, int m, int dims, const double *points, const double *centres, int *label)
{
    for (int i = 0; i < n; i++) {
        double least = 1e300;
        label[i] = -1;
        for (int c = 0; c < m; c++) {
            double distance = 0;
            for (int k = 0; k < dims; k++) distance += fabs(points[i * dims + k] - centres[c * dims + k]);
            if (distance < least) {
                least = distance;
                label[i] = c;
            }
        }
    }
}

static void all_pairs(int n, double (*at)[3], const double *mass, double (*force)[3])
{
    for (int i = 0; i < n; i++) {
        double total[3] = {0.5};
        for (int j = 0; j < n; j++) {
            if (j == i) continue;
            double d[3], squared = 0;
            for (int k = 0; k < 3; k++) {
                d[k] = at[j][k] - at[i][k];
                squared += d[k] * d[k];
            }
            if (squared < 1.5) {
                for (int k = 0; k < 3; k++) total[k] += mass[j] * d[k] / sqrt(squared);
            } else if (mass[j] > 0) {
                total[0] -= mass[0];
            }
        }
        for (int k = 0; k < 3; k++) force[i][k] = total[k];
    }
}

// No lane may follow the pointer, and a root of a negative number is a NaN.
static void guarded_loads(int n, const double *x, const double *absent, double *y)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < 20; j++)
            if (x[i] > 2) sum += absent[j];
            else sum += x[j];
        y[i] = isnan(sqrt(x[i])) ? sum : -sum;
    }
}

static void escapes(int n, const double *x, int *count)
{
    for (int i = 0; i < n; i++) {
        double z = 0;
        int k;
        for (k = 0; k < 90; k++) {
            z = z * z + x[i];
            if (z > 2) break;
        }
        count[i] = k;
    }
}

static void windows(int n, int r, const int *in, int *out)
{
    for (int i = r; i < n - r; i++) {
        int sum = 0;
        for (int d = -r; d <= r; d++) sum += abs(in[i + d] - d);
        out[i] = sum;
    }
}

static void count_distances(int n, const double *x, int *bins)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            double a = x[i] - x[j], b = x[n + i] - x[n + j], r = sqrt(a * a + b * b) / 3;
            if (r < 0.5) bins[(int)(r * n)] += j;
        }
}

int main(void)
{
    for (int n = 1; n < 300; n = 3 * n + 4) {
        double *x = noise(13 * n + 20), *y = noise(3 * n), *z = noise(n);
        int *label = calloc(n, sizeof *label), *count = calloc(n, sizeof *count);
        if (!label || !count) return 1;
        ragged_ends(n, n / 2, x, y, z);
        show("filtered", y, n * sizeof *y);
        show("lags", z, n * sizeof *z);
        nearest(n, n / 9, 11, x, x + n, label);
        show("labels", label, n * sizeof *label);
        all_pairs(n, (double(*)[3])x, z, (double(*)[3])y);
        show("forces", y, 3 * n * sizeof *y);
        guarded_loads(n, x, NULL, z);
        show("guarded", z, n * sizeof *z);
        escapes(n, x, count);
        count_distances(n, x, count);
        windows(n, 3, count, label);
        show("windows", label, n * sizeof *label);
        free(x), free(y), free(z), free(label), free(count);
    }
    return 0;
}
