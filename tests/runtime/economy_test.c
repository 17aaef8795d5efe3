// The choices of BPAR_DISTRIBUTE=auto, by the model's clock.
#include "model.h"

#include "host/tables.h"
#include "support/unit.h"

// The part of a statement's iterations that the host ran.
static double hosts_part(const statement *it)
{
    long before = bpar_counters.iterations;
    assert_true(model_run(it));
    bpar_synchronize();
    return (double)(bpar_counters.iterations - before) / (double)grid_elements(it->target.grid);
}

TEST(a_small_nest_sends_nothing)
{
    grid x = grid_new("x", STORED_KNOWN, 1, (long[]){500});
    statement update = over(MODIFY, &x, 0);
    long before = bpar_counters.messages_sent;
    assert_true(hosts_part(&update) == 1);
    assert_int_equal(bpar_counters.messages_sent, before);
    assert_false(bpar_live);
    grid_free(&x);
}

static void repeat_until_shared(const statement *it)
{
    int launches = 0;
    while (hosts_part(it) == 1)
        assert_true(++launches < 20);
}

TEST(a_kernel_that_repeats_earns_its_scatter_and_a_serial_scan_ends_it)
{
    grid x = grid_new("x", STORED_KNOWN, 1, (long[]){200000});
    statement update = over(MODIFY, &x, 0);
    repeat_until_shared(&update);
    assert_true(bpar_live);
    long acquires = 0;
    for (; bpar_live && acquires < grid_elements(&x); acquires++)
        bpar_acquire(grid_element(&x, acquires), sizeof(element), false);
    assert_false(bpar_live);
    grid_check(&x);
    grid_free(&x);
}

TEST(tiny_launches_end_by_bringing_everything_home)
{
    grid x = grid_new("x", STORED_KNOWN, 1, (long[]){200000});
    statement update = over(MODIFY, &x, 0), tiny = over(MODIFY, &x, 99998);
    repeat_until_shared(&update);
    for (long launches = 0; BPAR_WORTHWHILE(80); launches++)
        assert_true(model_run(&tiny) && launches < 100000);
    grid_check(&x);
    grid_free(&x);
}

static void churn(long blocks)
{
    while (blocks--)
        bpar_free(bpar_malloc(200));
}

TEST(short_rows_are_acquired_without_other_arrays_and_also_once_their_sizes_are_forgotten)
{
    bpar_has_tables = 1;
    grid x = grid_new("x", STORED_PLANES, 3, (long[]){40, 40, 200});
    grid y = grid_new("y", STORED_KNOWN, 1, (long[]){200000});
    statement update = over(MODIFY, &x, 0), other = over(MODIFY, &y, 0);
    repeat_until_shared(&update);
    repeat_until_shared(&other);
    bpar_acquire_rows(x.base, 2, true);
    assert_true(bpar_live);
    assert_int_not_equal(*grid_element(&y, 150000), y.twin[150000]);
    grid_check(&x);

    churn((1 << 18) - 10);
    repeat_until_shared(&update);
    churn(20);
    long last = grid_elements(&x) - 1;
    bpar_acquire_object(grid_element(&x, last), false);
    assert_int_equal(*grid_element(&x, last), x.twin[last]);
    grid_free(&x);
    grid_free(&y);
}

TEST(a_table_tracked_for_nothing_is_a_loss_and_enough_losses_refuse_it)
{
    grid x = grid_new("x", STORED_ROWS, 2, (long[]){100000, 2});
    statement column = over(MODIFY, &x, 0);
    column.domain.end[1] = 1;
    double lost = bpar_tolls_lost();
    int launches = 0;
    while (model_run(&column)) {
        bpar_release();
        assert_true(bpar_tolls_lost() > lost && ++launches < 20);
        lost = bpar_tolls_lost();
    }
    assert_true(launches > 0);
    grid_check(&x);
    grid_free(&x);
}

int main(void)
{
    model_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_nest_sends_nothing),
        cmocka_unit_test(a_kernel_that_repeats_earns_its_scatter_and_a_serial_scan_ends_it),
        cmocka_unit_test(tiny_launches_end_by_bringing_everything_home),
        cmocka_unit_test(
            short_rows_are_acquired_without_other_arrays_and_also_once_their_sizes_are_forgotten),
        cmocka_unit_test(a_table_tracked_for_nothing_is_a_loss_and_enough_losses_refuse_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
