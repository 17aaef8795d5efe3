// The launches that must be refused, and the lifetimes and limits around those that are not.
#include <bpar/generated.h>

#include "support/unit.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { LENGTH = 400 };

// to[i] = from[i + offset] / 3, if that is within from's first LENGTH elements.
static void copy_thirds(const bpar_task *task)
{
    long offset = *(const long *)task->values;
    double *to = task->arrays[0];
    const double *from = task->arrays[1];
    for (long i = task->block.begin[0]; i < task->block.end[0]; i++)
        if (i + offset >= 0 && i + offset < LENGTH)
            to[i] = from[i + offset] / 3;
    errno = EDOM;
}

static void use_scratch(const bpar_task *task)
{
    char *first = bpar_scratch(100), *second = bpar_scratch(100000);
    bool apart = first + 100 <= second || second + 100000 <= first;
    *(int *)task->result =
        apart && !((long)first % 64) && !((long)second % 64) && !bpar_launch(NULL);
}

static const bpar_kernel kernels[] = {
    {"launch_test.c:1", copy_thirds, NULL, BPAR_PARALLEL, 1, .value_bytes = sizeof(long)},
    {"launch_test.c:2", use_scratch, NULL, BPAR_SINGLE, .result_bytes = sizeof(int)},
};

typedef struct {
    double *to;
    const double *from;
    long count, offset;
    unsigned flags;
    bpar_cell cell;
} copy;

static int launch(copy it)
{
    bpar_array arrays[] = {{"to", it.to, 1, .stride = {sizeof(double)}},
                           {"from", it.from, 1, 0, it.flags, .stride = {sizeof(double)}}};
    bpar_access accesses[] = {
        {0, BPAR_UPDATE, {{0, 1, 1, 0, 0, -BPAR_UNBOUNDED, BPAR_UNBOUNDED, 0}}},
        {1, BPAR_READ, {{0, 1, 1, it.offset, it.offset, -BPAR_UNBOUNDED, BPAR_UNBOUNDED, 0}}}};
    bpar_step step = {kernels, {{0}, {it.count}}, (double)it.count, 0, accesses, 2};
    return bpar_launch(
        &(bpar_nest){&step, 1, arrays, 2, &it.cell, it.cell.bytes > 0, &it.offset, NULL});
}

static double *a, *b;

static double *counting(double *array)
{
    for (int i = 0; i < LENGTH; i++)
        array[i] = 3 * i;
    return array;
}

static int allocate(__attribute__((unused)) void **state)
{
    bpar_caller = BPAR_AWARE;
    a = bpar_calloc(LENGTH, sizeof *a);
    b = counting(bpar_malloc(LENGTH * sizeof *b));
    return 0;
}

static int release(__attribute__((unused)) void **state)
{
    bpar_free(a);
    bpar_free(b);
    return bpar_live;
}

static long value_at(const double *address)
{
    bpar_acquire(address, sizeof *address, false);
    return (long)*address;
}

TEST(a_write_that_overlaps_another_array_is_refused)
{
    assert_false(launch((copy){b, b + 1, .count = 100}));
    assert_false(launch((copy){b, b, .count = 100}));
    assert_true(launch((copy){b, b + 100, .count = 100}));
    assert_int_equal(value_at(b + 99), 199);
}

TEST(cells_may_not_overlap_what_is_written)
{
    assert_false(launch((copy){a, b, 100, .cell = {a + 99, sizeof *a, false}}));
    assert_false(launch((copy){a, b, 100, .cell = {b + 99, sizeof *b, true}}));
    assert_true(launch((copy){a, b, 100, .cell = {b + 99, sizeof *b, false}}));
    assert_true(launch((copy){a, b, 100, .cell = {a + 100, sizeof *a, true}}));
}

TEST(a_loose_array_is_clipped_to_its_extent_or_refused)
{
    assert_true(launch((copy){a, b, LENGTH, -50, .flags = BPAR_LOOSE}));
    assert_int_equal(value_at(a + LENGTH - 1), LENGTH - 51);
    assert_true(launch((copy){a, b, LENGTH, 1000, .flags = BPAR_LOOSE}));
    bpar_release();
    assert_false(launch((copy){a, b, LENGTH, -50, .flags = BPAR_LOOSE}));
}

TEST(what_may_be_a_scalar_variable_is_read_at_once_and_never_written)
{
    double scalar = 21;
    assert_false(launch((copy){&scalar, b, .count = 1}));
    assert_true(launch((copy){a, &scalar, .count = 1}));
    scalar = 0;
    assert_int_equal(value_at(a), 7);
}

TEST(an_empty_domain_touches_nothing)
{
    assert_true(launch((copy){NULL, NULL, .count = 0}));
    assert_false(bpar_live);
}

TEST(realloc_keeps_what_workers_wrote)
{
    assert_true(launch((copy){a, b, .count = LENGTH}));
    a = bpar_realloc(a, 1 << 20);
    assert_int_equal(a[LENGTH - 1], LENGTH - 1);
}

TEST(a_source_is_read_before_it_is_freed_or_overwritten)
{
    double local[LENGTH];
    bpar_declare_local(counting(local), sizeof local);
    assert_true(launch((copy){a, local, .count = LENGTH}));
    bpar_retire_local(local, sizeof local);
    local[LENGTH - 1] = 0;
    assert_int_equal(value_at(a + LENGTH - 1), LENGTH - 1);
    assert_true(launch((copy){a, b, .count = LENGTH}));
    bpar_acquire(b + 5, sizeof *b, true);
    b[5] = 0;
    assert_int_equal(value_at(a + 5), 5);
}

TEST(a_hull_of_unknown_extent_grows_far)
{
    enum { FAR = 80 << 20 };
    double *wide = calloc(FAR + LENGTH, sizeof *wide);
    assert_true(launch((copy){wide, b, .count = LENGTH}));
    bpar_synchronize();
    assert_true(launch((copy){a, wide, .count = LENGTH, .offset = FAR}));
    bpar_synchronize();
    assert_int_equal(value_at(wide + LENGTH - 1), LENGTH - 1);
    bpar_free(wide);
}

TEST(a_pointer_past_the_end_acquires_its_object)
{
    assert_true(launch((copy){a, b, .count = LENGTH}));
    bpar_acquire_object(a + LENGTH, false);
    assert_int_equal(a[LENGTH - 1], LENGTH - 1);
}

TEST(errno_is_kept)
{
    errno = EPIPE;
    assert_true(launch((copy){a, b, .count = LENGTH}));
    bpar_release();
    assert_int_equal(errno, EPIPE);
}

TEST(workers_round_as_the_host_does)
{
    double thirds[2];
    b[LENGTH - 1] = 1;
    for (int up = 0; up < 2; up++) {
        fesetround(up ? FE_UPWARD : FE_DOWNWARD);
        assert_true(launch((copy){a, b, .count = LENGTH}));
        bpar_release();
        thirds[up] = a[LENGTH - 1];
    }
    fesetround(FE_TONEAREST);
    assert_true(thirds[0] < thirds[1]);
}

#ifdef __SSE__
TEST(workers_flush_subnormal_numbers_as_the_host_does)
{
    b[LENGTH - 1] = DBL_MIN;
    for (int flushes = 1; flushes >= 0; flushes--) {
        _MM_SET_FLUSH_ZERO_MODE(flushes ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
        assert_true(launch((copy){a, b, .count = LENGTH}));
        bpar_release();
        assert_int_equal(a[LENGTH - 1] == 0, flushes);
    }
}

TEST(a_launch_is_refused_while_floating_exceptions_trap)
{
    feenableexcept(FE_DIVBYZERO);
    int accepted = launch((copy){a, b, .count = LENGTH});
    fedisableexcept(FE_DIVBYZERO);
    assert_false(accepted);
}
#endif

static void *launch_and_report(void *accepted)
{
    *(int *)accepted = launch((copy){a, b, .count = LENGTH});
    return NULL;
}

TEST(other_threads_are_refused)
{
    pthread_t thread;
    int accepted = 1;
    pthread_create(&thread, NULL, launch_and_report, &accepted);
    pthread_join(thread, NULL);
    assert_false(accepted);
}

TEST(a_kernel_has_scratch_and_cannot_launch)
{
    int is_right = 0;
    assert_true(
        bpar_launch(&(bpar_nest){&(bpar_step){.kernel = &kernels[1]}, 1, .result = &is_right}));
    assert_true(is_right);
}

TEST(large_blocks_are_zeroed_and_aligned_and_free_takes_them)
{
    enum { BYTES = 5 << 20 };
    char *first = bpar_calloc(1, BYTES), *second = bpar_calloc(1, BYTES);
    assert_int_equal(first[0] | first[BYTES / 2] | first[BYTES - 1] | second[BYTES - 1], 0);
    assert_int_equal((long)first % 64 | (long)second % 64, 0);
    bpar_release();
    free(first);
    free(second);
}

TEST(a_middling_block_is_zeroed_whether_it_is_new_or_used)
{
    enum { BYTES = 50000 };
    for (int use = 0; use < 3; use++) {
        char *block = bpar_calloc(1, BYTES);
        for (int i = 0; i < BYTES; i++)
            assert_int_equal(block[i]++, 0);
        bpar_free(block);
    }
}

#define WITH_ARRAYS(test) cmocka_unit_test_setup_teardown(test, allocate, release)

int main(void)
{
    bpar_register(kernels, 2);
    bpar_start();
    const struct CMUnitTest tests[] = {
        WITH_ARRAYS(a_write_that_overlaps_another_array_is_refused),
        WITH_ARRAYS(cells_may_not_overlap_what_is_written),
        WITH_ARRAYS(a_loose_array_is_clipped_to_its_extent_or_refused),
        WITH_ARRAYS(what_may_be_a_scalar_variable_is_read_at_once_and_never_written),
        WITH_ARRAYS(an_empty_domain_touches_nothing),
        WITH_ARRAYS(realloc_keeps_what_workers_wrote),
        WITH_ARRAYS(a_source_is_read_before_it_is_freed_or_overwritten),
        WITH_ARRAYS(a_hull_of_unknown_extent_grows_far),
        WITH_ARRAYS(a_pointer_past_the_end_acquires_its_object),
        WITH_ARRAYS(errno_is_kept),
        WITH_ARRAYS(a_middling_block_is_zeroed_whether_it_is_new_or_used),
        WITH_ARRAYS(workers_round_as_the_host_does),
#ifdef __SSE__
        WITH_ARRAYS(workers_flush_subnormal_numbers_as_the_host_does),
        WITH_ARRAYS(a_launch_is_refused_while_floating_exceptions_trap),
#endif
        WITH_ARRAYS(other_threads_are_refused),
        WITH_ARRAYS(a_kernel_has_scratch_and_cannot_launch),
        WITH_ARRAYS(large_blocks_are_zeroed_and_aligned_and_free_takes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
