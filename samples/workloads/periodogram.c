// The Lomb-Scargle periodogram of a variable star. Usage: periodogram [nights] [frequencies]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TWO_PI 6.283185307179586

static void lomb_scargle(const double *time, const double *flux, int n, double lowest, double spacing,
                         int frequencies, double *power)
{
    double mean = 0, variance = 0;
    int i, k;
    for (i = 0; i < n; i++) mean += flux[i];
    mean /= n;
    for (i = 0; i < n; i++) variance += (flux[i] - mean) * (flux[i] - mean);
    variance /= n - 1;

    for (k = 0; k < frequencies; k++) {
        double omega = TWO_PI * (lowest + k * spacing);
        double sines = 0, cosines = 0, yc = 0, ys = 0, cc = 0, ss = 0;
        for (i = 0; i < n; i++) {
            sines += sin(2 * omega * time[i]);
            cosines += cos(2 * omega * time[i]);
        }
        double tau = atan2(sines, cosines) / (2 * omega);
        for (i = 0; i < n; i++) {
            double c = cos(omega * (time[i] - tau)), s = sin(omega * (time[i] - tau));
            yc += (flux[i] - mean) * c;
            ys += (flux[i] - mean) * s;
            cc += c * c;
            ss += s * s;
        }
        power[k] = (yc * yc / cc + ys * ys / ss) / (2 * variance);
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 2500;
    int frequencies = argc > 2 ? atoi(argv[2]) : 20000;
    double *time = malloc(n * sizeof(double)), *flux = malloc(n * sizeof(double));
    double *power = malloc(frequencies * sizeof(double));
    if (!time || !flux || !power || n < 2 || frequencies < 1) return 1;

    for (int i = 0; i < n; i++) {
        time[i] = i + 0.4 * rand() / RAND_MAX;
        flux[i] = 12 + 0.3 * sin(TWO_PI * time[i] / 5.366) + 0.2 * rand() / RAND_MAX;
    }
    double lowest = 0.01, spacing = 0.45 / frequencies;
    lomb_scargle(time, flux, n, lowest, spacing, frequencies, power);

    int peak = 0;
    double total = 0;
    for (int k = 0; k < frequencies; k++) {
        total += power[k];
        if (power[k] > power[peak]) peak = k;
    }
    printf("%.17g %.17g %.17g\n", 1 / (lowest + peak * spacing), power[peak], total);
    free(time);
    free(flux);
    free(power);
    return 0;
}
