// The likeliest path through a hidden Markov model. Usage: viterbi [states] [observations]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SYMBOLS 32

struct model {
    int states;
    double *log_transition; // from, to
    double *log_emission;   // state, symbol
};

static void random_distributions(double *table, int rows, int columns)
{
    for (int i = 0; i < rows; i++) {
        double total = 0;
        for (int j = 0; j < columns; j++) total += table[i * columns + j] = 1 + rand() % 1000;
        for (int j = 0; j < columns; j++) table[i * columns + j] = log(table[i * columns + j] / total);
    }
}

static double decode(const struct model *m, const int *observed, int length, int *path)
{
    int n = m->states;
    double(*score)[n] = malloc(length * sizeof *score);
    int(*came_from)[n] = malloc(length * sizeof *came_from);
    if (!score || !came_from) exit(1);

    for (int s = 0; s < n; s++) score[0][s] = m->log_emission[s * SYMBOLS + observed[0]] - log(n);
    for (int t = 1; t < length; t++)
        for (int to = 0; to < n; to++) {
            double best = -HUGE_VAL;
            int best_from = 0;
            for (int from = 0; from < n; from++) {
                double candidate = score[t - 1][from] + m->log_transition[from * n + to];
                if (candidate > best) {
                    best = candidate;
                    best_from = from;
                }
            }
            score[t][to] = best + m->log_emission[to * SYMBOLS + observed[t]];
            came_from[t][to] = best_from;
        }

    int last = 0;
    for (int s = 1; s < n; s++)
        if (score[length - 1][s] > score[length - 1][last]) last = s;
    double likelihood = score[length - 1][last];
    path[length - 1] = last;
    for (int t = length - 1; t > 0; t--) path[t - 1] = came_from[t][path[t]];
    free(score);
    free(came_from);
    return likelihood;
}

int main(int argc, char **argv)
{
    struct model m = {argc > 1 ? atoi(argv[1]) : 700, NULL, NULL};
    int length = argc > 2 ? atoi(argv[2]) : 5500;
    m.log_transition = malloc(sizeof(double) * m.states * m.states);
    m.log_emission = malloc(sizeof(double) * m.states * SYMBOLS);
    int *observed = malloc(length * sizeof(int)), *path = malloc(length * sizeof(int));
    if (!m.log_transition || !m.log_emission || !observed || !path) return 1;
    if (length < 1 || m.states < 1) return 1;

    random_distributions(m.log_transition, m.states, m.states);
    random_distributions(m.log_emission, m.states, SYMBOLS);
    for (int t = 0; t < length; t++) observed[t] = rand() % SYMBOLS;

    double likelihood = decode(&m, observed, length, path);
    long checksum = 0;
    for (int t = 0; t < length; t++) checksum += (long)path[t] * (t % 7 + 1);
    printf("%.17g %ld\n", likelihood, checksum);
    return 0;
}
