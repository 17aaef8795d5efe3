/* Random numbers by their position in a sequence. The rules of generated.h apply.
 *
 * Each type stands for a whole sequence, and a lookup gives the same answer whatever came before
 * it. The struct also remembers the last position, so that the next one costs a single step. */
#ifndef BPAR_GENERATORS_H
#define BPAR_GENERATORS_H

#include <bpar/kernel.h>

/* ---- x = (a * x + c) mod m ---- */

typedef struct {
    unsigned long multiplier, increment;
    unsigned long modulus; /* at most 2^32, or 0 for mask + 1 */
    unsigned long mask;
} bpar_congruence;

typedef struct {
    bpar_congruence stride; /* from one position to the next */
    unsigned long first, state;
    long position;
} bpar_congruent;

/* Position 0 is `first`, and each further one is `steps` >= 1 steps on. With a modulus, `first`,
 * the multiplier and the increment are below 2^32. */
bpar_congruent bpar_congruent_from(unsigned long bpar_first, long bpar_steps,
                                   unsigned long bpar_multiplier, unsigned long bpar_increment,
                                   unsigned long bpar_modulus, unsigned long bpar_mask);
unsigned long bpar_congruent_leap(bpar_congruence bpar_map, unsigned long bpar_state,
                                  long bpar_steps) __attribute__((__const__));

/* Repeating the modulus, as a constant, saves a division. */
BPAR_INLINE unsigned long bpar_congruent_at(bpar_congruent *bpar_this, long bpar_position,
                                            unsigned long bpar_modulus)
{
    unsigned long bpar_next =
        bpar_this->stride.multiplier * bpar_this->state + bpar_this->stride.increment;
    if (__builtin_expect(bpar_position == bpar_this->position + 1, 1))
        bpar_this->state =
            bpar_modulus ? bpar_next % bpar_modulus : bpar_next & bpar_this->stride.mask;
    else
        bpar_this->state = bpar_congruent_leap(bpar_this->stride, bpar_this->first, bpar_position);
    bpar_this->position = bpar_position;
    return bpar_this->state;
}
#define BPAR_CONGRUENT_AT(sequence, position, modulus)                                             \
    bpar_congruent_at(&(sequence), position, modulus)

/* ---- Marsaglia's xorshift ---- */

typedef struct {
    unsigned long first, state;
    long steps, position;
} bpar_xorshift;

BPAR_INLINE bpar_xorshift bpar_xorshift_from(unsigned long bpar_first, long bpar_steps)
{
    bpar_xorshift bpar_this;
    bpar_this.first = bpar_this.state = bpar_first;
    bpar_this.steps = bpar_steps;
    bpar_this.position = 0;
    return bpar_this;
}

/* A negative shift goes to the right. */
BPAR_INLINE unsigned long bpar_xor_shifted(unsigned long bpar_x, unsigned long bpar_mask,
                                           int bpar_shift)
{
    return bpar_x ^ (bpar_shift < 0 ? bpar_x >> -bpar_shift : bpar_x << bpar_shift & bpar_mask);
}

BPAR_INLINE unsigned long bpar_xorshift_step(unsigned long bpar_x, unsigned long bpar_mask,
                                             int bpar_a, int bpar_b, int bpar_c)
{
    bpar_x = bpar_xor_shifted(bpar_x, bpar_mask, bpar_a);
    return bpar_xor_shifted(bpar_xor_shifted(bpar_x, bpar_mask, bpar_b), bpar_mask, bpar_c);
}

unsigned long bpar_xorshift_leap(unsigned long bpar_state, long bpar_steps, unsigned long bpar_mask,
                                 int bpar_a, int bpar_b, int bpar_c) __attribute__((__const__));

BPAR_INLINE unsigned long bpar_xorshift_at(bpar_xorshift *bpar_this, long bpar_position,
                                           unsigned long bpar_mask, int bpar_a, int bpar_b,
                                           int bpar_c)
{
    long bpar_steps;
    if (bpar_position < bpar_this->position)
        *bpar_this = bpar_xorshift_from(bpar_this->first, bpar_this->steps);
    bpar_steps = (bpar_position - bpar_this->position) * bpar_this->steps;
    bpar_this->position = bpar_position;
    if (bpar_steps > 16)
        bpar_this->state =
            bpar_xorshift_leap(bpar_this->state, bpar_steps, bpar_mask, bpar_a, bpar_b, bpar_c);
    else
        while (bpar_steps-- > 0)
            bpar_this->state =
                bpar_xorshift_step(bpar_this->state, bpar_mask, bpar_a, bpar_b, bpar_c);
    return bpar_this->state;
}
#define BPAR_XORSHIFT_AT(sequence, position, mask, a, b, c)                                        \
    bpar_xorshift_at(&(sequence), position, mask, a, b, c)

/* An iteration that has reached the next position by its own steps saves the lookup those. */
BPAR_INLINE void bpar_xorshift_reached(bpar_xorshift *bpar_this, long bpar_position,
                                       unsigned long bpar_state)
{
    bpar_this->position = bpar_position;
    bpar_this->state = bpar_state;
}
#define BPAR_XORSHIFT_REACHED(sequence, position, state)                                           \
    bpar_xorshift_reached(&(sequence), position, state)

/* ---- The C library's generators, on the host's main thread ---- */

/* False if the program has linked its own in place of any. */
int bpar_generators_are_libcs(void);
/* If so, the states of drand48, lrand48 and mrand48 from now on. The next call makes that of
 * position 1. */
bpar_congruent bpar_rand48_sequence(void);
/* Acts as so many calls would. */
void bpar_skip_rand48(long bpar_draws);

/* rand and random add the words that came 31 and 3 before, and drop the lowest bit. */
#define BPAR_LONG_LAG 31
#define BPAR_SHORT_LAG 3

typedef struct {
    /* The words up to position 0, and up to `position`. That of position p is at p % 32. */
    unsigned first[32], words[32];
    long position;
} bpar_lagged;

/* Whether they do so: the library may be another, and initstate may choose other lags. */
int bpar_rand_is_lagged(void);
/* If so, their results from now on. The next call returns that of position 1. */
bpar_lagged bpar_rand_sequence(void);
void bpar_skip_rand(long bpar_draws);
void bpar_lagged_seek(bpar_lagged *bpar_this, long bpar_position);

BPAR_INLINE unsigned bpar_lagged_step(unsigned *bpar_words, long bpar_position)
{
    return bpar_words[bpar_position & 31] = bpar_words[(bpar_position - BPAR_LONG_LAG) & 31] +
                                            bpar_words[(bpar_position - BPAR_SHORT_LAG) & 31];
}

BPAR_INLINE int bpar_rand_at(bpar_lagged *bpar_this, long bpar_position)
{
    if (__builtin_expect(bpar_position != bpar_this->position + 1, 0))
        bpar_lagged_seek(bpar_this, bpar_position - 1);
    bpar_this->position = bpar_position;
    return (int)(bpar_lagged_step(bpar_this->words, bpar_position) >> 1);
}
#define BPAR_RAND_AT(sequence, position) bpar_rand_at(&(sequence), position)

#endif
