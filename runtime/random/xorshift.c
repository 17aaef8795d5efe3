// A step is linear in the state's bits, so 2^k steps are a matrix, and a leap applies a few of
// those.
#include <bpar/generators.h>

#include "base/vector.h"

enum { BITS = 64 };

typedef struct {
    unsigned long images[BITS]; // of each bit alone
} matrix;

typedef struct {
    unsigned long mask;
    int a, b, c;
    BPAR_VECTOR(matrix) powers;
} generator;

static unsigned long applied(const matrix *self, unsigned long state)
{
    unsigned long image = 0;
    for (; state; state &= state - 1)
        image ^= self->images[__builtin_ctzl(state)];
    return image;
}

static const matrix *power_of(generator *self, int k)
{
    while (self->powers.count <= k) {
        const matrix *half = self->powers.count ? BPAR_LAST(&self->powers) : NULL;
        matrix next;
        for (int bit = 0; bit < BITS; bit++)
            next.images[bit] = half ? applied(half, half->images[bit])
                                    : bpar_xorshift_step(1UL << bit & self->mask, self->mask,
                                                         self->a, self->b, self->c);
        BPAR_PUSH(&self->powers, next);
    }
    return &self->powers.items[k];
}

static generator *generator_like(generator wanted)
{
    static BPAR_VECTOR(generator) known;
    BPAR_EACH (it, &known)
        if (it->mask == wanted.mask && it->a == wanted.a && it->b == wanted.b && it->c == wanted.c)
            return it;
    BPAR_PUSH(&known, wanted);
    return BPAR_LAST(&known);
}

unsigned long bpar_xorshift_leap(unsigned long bpar_state, long bpar_steps, unsigned long bpar_mask,
                                 int bpar_a, int bpar_b, int bpar_c)
{
    generator *self = generator_like((generator){bpar_mask, bpar_a, bpar_b, bpar_c, {0}});
    for (; bpar_steps > 0; bpar_steps &= bpar_steps - 1)
        bpar_state = applied(power_of(self, __builtin_ctzl(bpar_steps)), bpar_state);
    return bpar_state;
}
