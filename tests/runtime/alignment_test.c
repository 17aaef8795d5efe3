#include "placement/alignment.h"

#include "base/integers.h"
#include "support/unit.h"

#include <limits.h>
#include <stdlib.h>

enum { STATEMENTS = 3, ARRAYS = 4, MOST = 9, REACH = 3, WIDEST_SHIFT = 4 * REACH };

static long crossing(const bpar_reference *references, int count, const long *shifts)
{
    long sum = 0;
    for (int array = 0; array < ARRAYS; array++) {
        long low = LONG_MAX, high = LONG_MIN;
        for (const bpar_reference *it = references; it < references + count; it++)
            if (it->array == array) {
                low = bpar_min(low, it->offset - shifts[it->statement]);
                high = bpar_max(high, it->offset - shifts[it->statement]);
            }
        sum += low <= high ? high - low : 0;
    }
    return sum;
}

static long least_by_search(const bpar_reference *references, int count)
{
    long least = LONG_MAX;
    for (long second = -WIDEST_SHIFT; second <= WIDEST_SHIFT; second++)
        for (long third = -WIDEST_SHIFT; third <= WIDEST_SHIFT; third++)
            least = bpar_min(least, crossing(references, count, (long[]){0, second, third}));
    return least;
}

TEST(consumer_follows_producer)
{
    // a[i] = b[i + 2]; c[i] = a[i - 5];
    bpar_reference references[] = {{0, 0, 0}, {0, 1, 2}, {1, 2, 0}, {1, 0, -5}};
    long shifts[2];
    assert_int_equal(bpar_align(references, 4, 2, 3, shifts), 0);
    assert_int_equal(shifts[0], 0);
    assert_int_equal(shifts[1], -5);
}

TEST(matches_exhaustive_search)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        bpar_reference references[MOST];
        int count = rand_r(&seed) % (MOST + 1);
        for (int i = 0; i < count; i++) {
            references[i].statement = rand_r(&seed) % STATEMENTS;
            references[i].array = rand_r(&seed) % ARRAYS;
            references[i].offset = rand_r(&seed) % (2 * REACH + 1) - REACH;
        }
        long shifts[STATEMENTS], equal[STATEMENTS] = {0};
        long found = bpar_align(references, count, STATEMENTS, ARRAYS, shifts);
        assert_int_equal(found, least_by_search(references, count));
        assert_int_equal(found, crossing(references, count, shifts));
        assert_int_equal(shifts[0], 0);
        if (found == crossing(references, count, equal))
            assert_memory_equal(shifts, equal, sizeof equal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consumer_follows_producer),
        cmocka_unit_test(matches_exhaustive_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
