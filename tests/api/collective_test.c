#include "support/ranks.h"

#include "base/allocate.h"
#include "transport/transport.h"

#include <bpar/bpar.h>

#include <string.h>

enum { COUNT = 7 };

static void fill(int64_t *values, int rank)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = 100 * rank + i;
}

static void assert_from(const int64_t *values, int rank)
{
    int64_t expected[COUNT];
    fill(expected, rank);
    assert_memory_equal(values, expected, sizeof expected);
}

static void assert_gathered_and_erase(int64_t *all)
{
    for (int rank = 0; rank < bpar_ranks(); rank++)
        assert_from(all + rank * COUNT, rank);
    memset(all, 0, bpar_ranks() * sizeof(int64_t[COUNT]));
}

TEST(any_root_broadcasts)
{
    for (int root = 0; root < bpar_ranks(); root++) {
        int64_t values[COUNT];
        fill(values, bpar_rank());
        bpar_broadcast(root, values, sizeof values);
        assert_from(values, root);
    }
}

TEST(gathers_keep_rank_order)
{
    int64_t own[COUNT], *all = BPAR_NEW(int64_t, COUNT *(long)bpar_ranks());
    fill(own, bpar_rank());
    for (int root = 0; root < bpar_ranks(); root++)
        bpar_gather(root, own, sizeof own, root == bpar_rank() ? all : NULL);
    assert_gathered_and_erase(all);
    bpar_all_gather(own, sizeof own, all);
    assert_gathered_and_erase(all);
    free(all);
}

TEST(any_root_reduces)
{
    int ranks = bpar_ranks();
    for (int root = 0; root < ranks; root++) {
        int64_t values[COUNT];
        fill(values, bpar_rank());
        bpar_reduce(root, values, COUNT, BPAR_INT64, BPAR_SUM);
        if (root != bpar_rank())
            assert_from(values, bpar_rank());
        for (int i = 0; root == bpar_rank() && i < COUNT; i++)
            assert_int_equal(values[i], 50 * ranks * (ranks - 1) + ranks * i);
    }
}

static int32_t operand(int rank)
{
    return rank % 2 ? INT32_MAX - 2 * rank : -3 - 4 * rank;
}

static int32_t apply(bpar_operator operation, int32_t a, int32_t b)
{
    const int32_t results[] = {
        [BPAR_SUM] = (int32_t)((uint32_t)a + (uint32_t)b),
        [BPAR_PRODUCT] = (int32_t)((uint32_t)a * (uint32_t)b),
        [BPAR_MIN] = a < b ? a : b,
        [BPAR_MAX] = a > b ? a : b,
        [BPAR_AND] = a & b,
        [BPAR_OR] = a | b,
        [BPAR_XOR] = a ^ b,
    };
    return results[operation];
}

TEST(signed_integers_wrap_and_compare)
{
    for (bpar_operator operation = BPAR_SUM; operation <= BPAR_XOR; operation++) {
        int32_t value = operand(bpar_rank()), expected = operand(0);
        bpar_all_reduce(&value, 1, BPAR_INT32, operation);
        for (int rank = 1; rank < bpar_ranks(); rank++)
            expected = apply(operation, expected, operand(rank));
        assert_int_equal(value, expected);
    }
}

TEST(unsigned_integers_compare_without_a_sign)
{
    uint32_t narrow = bpar_rank() ? 1 : UINT32_MAX;
    uint64_t wide = bpar_rank() ? 1 : UINT64_MAX;
    bpar_all_reduce(&narrow, 1, BPAR_UINT32, BPAR_MAX);
    bpar_all_reduce(&wide, 1, BPAR_UINT64, BPAR_MAX);
    assert_true(narrow == UINT32_MAX && wide == UINT64_MAX);
}

TEST(floating_values_reduce)
{
    float least = -(float)bpar_rank();
    double sum = 0.5;
    bpar_all_reduce(&least, 1, BPAR_FLOAT, BPAR_MIN);
    bpar_all_reduce(&sum, 1, BPAR_DOUBLE, BPAR_SUM);
    assert_true(least == (float)(1 - bpar_ranks()) && sum == 0.5 * bpar_ranks());
}

static void join_ranges(void *left, const void *right, void *context)
{
    long *range = left;
    const long *later = right;
    assert_int_equal(range[1], later[0]);
    range[1] = later[1];
    ++*(int32_t *)context;
}

TEST(combining_keeps_rank_order)
{
    long range[] = {bpar_rank(), bpar_rank() + 1};
    int32_t calls = 0;
    bpar_all_combine(range, sizeof range, join_ranges, &calls);
    assert_true(range[0] == 0 && range[1] == bpar_ranks());
    bpar_barrier();
    bpar_all_reduce(&calls, 1, BPAR_INT32, BPAR_SUM);
    assert_int_equal(calls, bpar_ranks() - 1);
}

static int split_messages(__attribute__((unused)) void **state)
{
    bpar_transport_limit_messages(20);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_root_broadcasts),
        cmocka_unit_test(gathers_keep_rank_order),
        cmocka_unit_test(any_root_reduces),
        cmocka_unit_test(signed_integers_wrap_and_compare),
        cmocka_unit_test(unsigned_integers_compare_without_a_sign),
        cmocka_unit_test(floating_values_reduce),
        cmocka_unit_test(combining_keeps_rank_order),
        cmocka_unit_test_setup(any_root_broadcasts, split_messages),
        cmocka_unit_test_setup(gathers_keep_rank_order, split_messages),
        cmocka_unit_test_setup(any_root_reduces, split_messages),
    };
    return RUN_ON_RANKS(tests);
}
