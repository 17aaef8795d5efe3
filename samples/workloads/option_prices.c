// American puts on a binomial tree, for a book of options. Usage: option_prices [options] [levels]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_LEVELS 2048

typedef struct {
    double spot, strike, years, volatility;
} Option;

static double american_put(const Option *o, double rate, int levels)
{
    double value[MAX_LEVELS + 1], stock[MAX_LEVELS + 1];
    double dt = o->years / levels, up = exp(o->volatility * sqrt(dt));
    double p = (exp(rate * dt) - 1 / up) / (up - 1 / up), discount = exp(-rate * dt);

    for (int i = 0; i <= levels; i++) {
        stock[i] = o->spot * pow(up, 2 * i - levels);
        value[i] = o->strike > stock[i] ? o->strike - stock[i] : 0;
    }
    for (int level = levels - 1; level >= 0; level--)
        for (int i = 0; i <= level; i++) {
            double hold = discount * (p * value[i + 1] + (1 - p) * value[i]);
            stock[i] *= up;
            double exercise = o->strike - stock[i];
            value[i] = hold > exercise ? hold : exercise;
        }
    return value[0];
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 24000;
    int levels = argc > 2 ? atoi(argv[2]) : 800;
    Option *book = malloc(count * sizeof *book);
    double *price = malloc(count * sizeof *price);
    if (!book || !price || levels > MAX_LEVELS) return 1;

    srand(2024);
    for (int i = 0; i < count; i++) {
        book[i].spot = 80 + rand() % 41;
        book[i].strike = 90 + rand() % 21;
        book[i].years = 0.25 * (1 + rand() % 8);
        book[i].volatility = 0.15 + 0.01 * (rand() % 30);
    }
    for (int i = 0; i < count; i++) price[i] = american_put(&book[i], 0.04, levels);

    double total = 0, dearest = 0;
    for (int i = 0; i < count; i++) {
        total += price[i];
        if (price[i] > dearest) dearest = price[i];
    }
    printf("%.17g %.17g\n", total, dearest);
    free(book);
    free(price);
    return 0;
}
