// The word n places after any other is a weighted sum of that one and the 30 that follow it. The
// weights are the coefficients of x^n modulo x^31 - x^28 - 1.
#include <bpar/generators.h>

#include <string.h>

enum { LAG = BPAR_LONG_LAG, RING = 32, POSITION_BITS = 63 };
// A leap takes about as long as a hundred steps, and starting again takes a dozen leaps.
enum { LONGEST_WALK_BITS = 7, LONGEST_WALK_BACK = 1024 };

typedef struct {
    unsigned weights[LAG];
} leap;

static leap doubled(const leap *self)
{
    unsigned square[2 * LAG - 1] = {0};
    for (int i = 0; i < LAG; i++)
        for (int j = 0; j < LAG; j++)
            square[i + j] += self->weights[i] * self->weights[j];
    for (int degree = 2 * LAG - 2; degree >= LAG; degree--) {
        square[degree - BPAR_SHORT_LAG] += square[degree];
        square[degree - LAG] += square[degree];
    }
    leap twice;
    memcpy(twice.weights, square, sizeof twice.weights);
    return twice;
}

// Over 2^k places.
static const leap *leap_of(int k)
{
    static leap leaps[POSITION_BITS] = {{{0, 1}}};
    static int known = 1;
    for (; known <= k; known++)
        leaps[known] = doubled(&leaps[known - 1]);
    return &leaps[k];
}

static void take_leap(bpar_lagged *self, int k)
{
    unsigned run[LAG + RING], sums[RING] = {0};
    for (int i = 0; i < LAG + RING; i++)
        run[i] = i < LAG ? self->words[(self->position + 1 - LAG + i) & (RING - 1)]
                         : run[i - LAG] + run[i - BPAR_SHORT_LAG];
    const unsigned *weights = leap_of(k)->weights;
    for (int j = 0; j < LAG; j++)
        for (int i = 0; i < RING; i++)
            sums[i] += weights[j] * run[i + j];
    self->position += 1L << k;
    for (int i = 0; i < LAG; i++)
        self->words[(self->position + 1 - LAG + i) & (RING - 1)] = sums[i];
}

static void step_back(bpar_lagged *self)
{
    long last = self->position--;
    self->words[(last - LAG) & (RING - 1)] =
        self->words[last & (RING - 1)] - self->words[(last - BPAR_SHORT_LAG) & (RING - 1)];
}

void bpar_lagged_seek(bpar_lagged *bpar_this, long bpar_position)
{
    if (bpar_position < bpar_this->position - LONGEST_WALK_BACK) {
        memcpy(bpar_this->words, bpar_this->first, sizeof bpar_this->words);
        bpar_this->position = 0;
    }
    while (bpar_this->position > bpar_position)
        step_back(bpar_this);
    for (long far; (far = (bpar_position - bpar_this->position) >> LONGEST_WALK_BITS);)
        take_leap(bpar_this, LONGEST_WALK_BITS + __builtin_ctzl(far));
    while (bpar_this->position < bpar_position)
        bpar_lagged_step(bpar_this->words, ++bpar_this->position);
}
