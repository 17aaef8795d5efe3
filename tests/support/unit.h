// cmocka, after the headers that it needs, and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

// The state is the seed. Ranks that start from the same one draw the same numbers.
typedef struct {
    uint64_t state;
} Random;

// Both ends are included.
static inline long random_between(Random *random, long low, long high)
{
    random->state = random->state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (random->state ^ random->state >> 32) * 0x9e3779b97f4a7c15U;
    return low + (long)((mixed >> 16) % (uint64_t)(high - low + 1));
}
