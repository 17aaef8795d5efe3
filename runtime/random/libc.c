// Reads and advances the C library's generators, through the calls that save and restore them.
#include <bpar/generators.h>

#include "host/gate.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// ---- Replacements ----

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int k = 0; k < object->dlpi_phnum; k++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[k];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

// 1 if the object is the C library and holds all the addresses up to a 0; -1 if it lacks one.
static int judge(struct dl_phdr_info *object, __attribute__((unused)) size_t size, void *addresses)
{
    if (!holds(object, (uintptr_t)jrand48_r))
        return 0;
    for (const uintptr_t *address = addresses; *address; address++)
        if (!holds(object, *address))
            return -1;
    return 1;
}

// A program may link generators of its own under these names, to get the same numbers everywhere.
int bpar_generators_are_libcs(void)
{
    static int verdict;
    if (!bpar_gate_open)
        return 0;
    if (!verdict)
        verdict = dl_iterate_phdr(
            judge, (uintptr_t[]){(uintptr_t)rand, (uintptr_t)random, (uintptr_t)setstate,
                                 (uintptr_t)drand48, (uintptr_t)lrand48, (uintptr_t)mrand48,
                                 (uintptr_t)nrand48, (uintptr_t)seed48, (uintptr_t)lcong48, 0});
    return verdict > 0;
}

// ---- drand48 ----

enum { PARTS = 3, PART_BITS = 16 };

static unsigned long joined(const unsigned short *parts)
{
    return parts[0] | (unsigned long)parts[1] << PART_BITS |
           (unsigned long)parts[2] << 2 * PART_BITS;
}

static void split(unsigned long number, unsigned short *parts)
{
    for (int k = 0; k < PARTS; k++)
        parts[k] = (unsigned short)(number >> k * PART_BITS);
}

static unsigned long state_after(unsigned long state)
{
    unsigned short parts[PARTS];
    split(state, parts);
    nrand48(parts);
    return joined(parts);
}

static void set_rand48(bpar_congruence step, unsigned long state)
{
    unsigned short parameters[2 * PARTS + 1];
    split(state, parameters);
    split(step.multiplier, parameters + PARTS);
    parameters[2L * PARTS] = (unsigned short)step.increment;
    lcong48(parameters);
}

// seed48 tells the state, but resets the multiplier and the increment, which nrand48 shows.
bpar_congruent bpar_rand48_sequence(void)
{
    if (!bpar_generators_are_libcs())
        return (bpar_congruent){0};
    unsigned long increment = state_after(0), multiplier = state_after(1) - increment;
    unsigned long state = joined(seed48((unsigned short[PARTS]){0}));
    bpar_congruent sequence =
        bpar_congruent_from(state, 1, multiplier, increment, 0, (1UL << PARTS * PART_BITS) - 1);
    set_rand48(sequence.stride, state);
    return sequence;
}

void bpar_skip_rand48(long bpar_draws)
{
    bpar_congruent sequence = bpar_rand48_sequence();
    set_rand48(sequence.stride, BPAR_CONGRUENT_AT(sequence, bpar_draws, 0));
}

// ---- rand ----

enum { LAG = BPAR_LONG_LAG, RING = 32, TYPES = 5, LAGGED_TYPE = 3 };

// What setstate hands back, in the BSD form that glibc keeps.
typedef struct {
    int32_t heading; // TYPES * rear + the type, where the word at `rear` has the short lag
    uint32_t words[LAG];
} saved_state;

// The library uses a state of the smallest type until it is given this one back.
static saved_state *borrow_state(void)
{
    static int32_t spare[2];
    return (saved_state *)(void *)setstate((char *)spare);
}

// For the 31 positions up to that of the last draw, which is at 0.
static uint32_t *word_at(saved_state *state, long position)
{
    long rear = state->heading / TYPES;
    return &state->words[(rear + BPAR_SHORT_LAG + LAG - 1 + position) % LAG];
}

int bpar_rand_is_lagged(void)
{
#ifdef __GLIBC__
    if (bpar_generators_are_libcs()) {
        saved_state *state = borrow_state();
        setstate((char *)state);
        return state->heading % TYPES == LAGGED_TYPE;
    }
#endif
    return 0;
}

bpar_lagged bpar_rand_sequence(void)
{
    bpar_lagged sequence = {0};
    if (!bpar_rand_is_lagged())
        return sequence;
    saved_state *state = borrow_state();
    for (long position = 1 - LAG; position <= 0; position++)
        sequence.first[position & (RING - 1)] = *word_at(state, position);
    setstate((char *)state);
    memcpy(sequence.words, sequence.first, sizeof sequence.words);
    return sequence;
}

void bpar_skip_rand(long bpar_draws)
{
    bpar_lagged sequence = bpar_rand_sequence();
    bpar_lagged_seek(&sequence, bpar_draws);
    saved_state *state = borrow_state();
    state->heading = (int32_t)((state->heading / TYPES + bpar_draws) % LAG * TYPES + LAGGED_TYPE);
    for (long position = 1 - LAG; position <= 0; position++)
        *word_at(state, position) = sequence.words[(bpar_draws + position) & (RING - 1)];
    setstate((char *)state);
}
