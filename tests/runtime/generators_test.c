// Lookups in any order, against the generators' own steps.
#include <bpar/generators.h>

#include "host/gate.h"
#include "support/unit.h"

#include <stdlib.h>

enum { LENGTH = 20000, LOOKUPS = 3000 };
static const long FAR = (1L << 40) + 12345;

static unsigned long expected[LENGTH];

// The next position, one nearby in either direction, or any.
static long wander(Random *random, long position)
{
    long reach = (long[]){0, 3, 200, LENGTH}[random_between(random, 0, 3)];
    return 1 +
           (position + LENGTH - 1 + random_between(random, -reach / 2, reach / 2)) % (LENGTH - 1);
}

#define CHECK_LOOKUPS(lookup)                                                                      \
    for (long count = 0, position = 0; count < LOOKUPS; count++) {                                 \
        static Random random;                                                                      \
        position = wander(&random, position);                                                      \
        assert_int_equal(lookup, expected[position]);                                              \
    }

// NOLINTBEGIN(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp): they are the subject
TEST(rand_is_followed)
{
    srand(11);
    assert_true(bpar_rand_is_lagged());
    bpar_lagged sequence = bpar_rand_sequence();
    for (long position = 1; position < LENGTH; position++)
        expected[position] = rand();
    CHECK_LOOKUPS(BPAR_RAND_AT(sequence, position))
    bpar_skip_rand(FAR - LENGTH);
    bpar_skip_rand(0);
    assert_int_equal(rand(), BPAR_RAND_AT(sequence, FAR));
}
// NOLINTEND(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp)

TEST(lrand48_is_followed)
{
    srand48(12);
    bpar_congruent sequence = bpar_rand48_sequence();
    for (long position = 1; position < LENGTH; position++)
        expected[position] = lrand48();
    CHECK_LOOKUPS(BPAR_CONGRUENT_AT(sequence, position, 0) >> 17)
    bpar_skip_rand48(FAR - LENGTH);
    assert_int_equal(lrand48(), BPAR_CONGRUENT_AT(sequence, FAR, 0) >> 17);
}

TEST(a_prime_modulus_is_followed)
{
    const unsigned long prime = 2147483647;
    expected[0] = 4000000000;
    for (long position = 1; position < LENGTH; position++)
        expected[position] = expected[position - 1] * 16807 % prime * 16807 % prime;
    bpar_congruent sequence = bpar_congruent_from(expected[0], 2, 16807, 0, prime, 0);
    CHECK_LOOKUPS(BPAR_CONGRUENT_AT(sequence, position, prime))
    assert_int_equal(BPAR_CONGRUENT_AT(sequence, 0, prime), expected[0]);
    assert_int_equal(BPAR_CONGRUENT_AT(sequence, prime / 2, prime), expected[0] % prime);
}

TEST(a_xorshift_is_followed)
{
    uint32_t x = 1;
    for (long position = 1; position < LENGTH; position++) {
        x ^= x << 13, x ^= x >> 17, x ^= x << 5;
        expected[position] = x;
    }
    bpar_xorshift sequence = bpar_xorshift_from(1, 1);
    CHECK_LOOKUPS(BPAR_XORSHIFT_AT(sequence, position, UINT32_MAX, 13, -17, 5))
    assert_int_equal(BPAR_XORSHIFT_AT(sequence, UINT32_MAX, UINT32_MAX, 13, -17, 5), 1);
}

int main(void)
{
    bpar_gate_open = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rand_is_followed),
        cmocka_unit_test(lrand48_is_followed),
        cmocka_unit_test(a_prime_modulus_is_followed),
        cmocka_unit_test(a_xorshift_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
