// expect: distributed
// Iterations that only their last or first statements tie together.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { D = 37, K = 5 };
static double weights[D], gradient[D], centres[K][D], sums[K][D], bins[9];
static int members[K];

static double descend(int first, int n, double (*x)[D])
{
    double loss = 0, bias = 0, p = -1;
    for (int i = first; i < n; i++) {
        double z = 0;
        for (int j = 0; j < D; j++)
            z += weights[j] * x[i][j];
        p = 1 / (1 + exp(-z));
        loss -= log(p);
        for (int j = 0; j < D; j++)
            gradient[j] += (p - 1) * x[i][j];
        bias += p;
    }
    for (int j = 0; j < D; j++)
        weights[j] -= gradient[j] / 1000;
    return loss + bias + p;
}

// Each step reads what the last one wrote, so nothing is free.
static void descend_by_samples(int n, double (*x)[D])
{
    for (int i = 0; i < n; i++) {
        double z = 0;
        for (int j = 0; j < D; j++)
            z += weights[j] * x[i][j];
        z = tanh(z);
        for (int j = 0; j < D; j++)
            weights[j] -= z * x[i][j] / 100;
    }
}

static void cluster(int n, double (*x)[D])
{
    for (int i = n - 1; i >= 0; i--) {
        int best = 0;
        float least = 1e30F;
        for (int k = 0; k < K; k++) {
            double distance = 0;
            for (int j = 0; j < D; j++)
                distance += fabs(x[i][j] - centres[k][j]);
            if (distance < least)
                least = (float)distance, best = k;
        }
        members[best]++;
        for (int j = 0; j < D; j++)
            sums[best][j] += x[i][j] * least;
    }
}

static double after_a_recurrence(int n, double (*x)[D])
{
    double state = 0.3, last = 0;
    for (int i = 0; i < n; i++) {
        state = 3.9 * state * (1 - state);
        x[i][0] = sin(state) * exp(x[i][1]);
    }
    for (int i = 0; i < n; i++) {
        last = cos(x[i][2]) + sin(x[i][3]);
        bins[i * i % 9] += last;
        if (x[i][4] > 0.9)
            last = 7;
    }
    return state + last;
}

int main(void)
{
    double(*x)[D] = malloc(900 * sizeof *x);
    for (int i = 0; i < 900; i++)
        for (int j = 0; j < D; j++)
            x[i][j] = centres[i % K][j] = sin(i * 13 + j * j);
    for (int n = 0; n <= 900; n += 150 + n / 2) {
        printf("%a\n", descend(0, n, x));
        printf("%a\n", descend(7, n / 2, x));
        descend_by_samples(n, x);
        cluster(n, x);
        printf("%a\n", after_a_recurrence(n, x));
    }
    for (int j = 0; j < D; j++)
        printf("%a %a %a %d\n", weights[j], sums[j % K][j], bins[j % 9], members[j % K]);
    free(x);
    return 0;
}
