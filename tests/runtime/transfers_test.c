// What moves, for the patterns that the runtime promises to handle well. Every rank takes part.
#include "model.h"

#include <bpar/job.h>

#include "host/verdict.h"
#include "support/unit.h"

static const long ELEMENT = sizeof(element);

static grid x, y;
static bpar_counter_set start;

static void make_grids(storage kind, int dims, long side)
{
    x = grid_new("x", kind, dims, (long[]){side, side, side});
    y = grid_new("y", kind, dims, (long[]){side, side, side});
}

static void launch(statement it)
{
    assert_true(model_run(&it));
}

static void fill_grids(void)
{
    launch(over(ASSIGN, &x, 0));
    launch(over(ASSIGN, &y, 0));
    start = model_counters();
}

static long bytes_for_kernels(void)
{
    return model_counters().kernel_bytes_sent - start.kernel_bytes_sent;
}

static int check_grids(__attribute__((unused)) void **state)
{
    grid_check(&x);
    grid_check(&y);
    grid_free(&x);
    grid_free(&y);
    return 0;
}

static statement average(grid *to, grid *from)
{
    statement it = over(ASSIGN, to, 1);
    for (long offset = -1; offset <= 1; offset++)
        add_read(&it, from, offset);
    return it;
}

TEST(an_average_takes_two_cyclic_transfers_of_one_element)
{
    make_grids(STORED_KNOWN, 1, 1000);
    fill_grids();
    launch(average(&y, &x));
    long boundaries = bpar_ranks() - 1;
    assert_int_equal(bytes_for_kernels(), 2 * boundaries * ELEMENT);
    // The first and last ranks take part in both shifts too, unless the two are the same.
    assert_int_equal(model_counters().cyclic_transfers - start.cyclic_transfers,
                     boundaries == 1 ? 2 : 2 * bpar_ranks());
}

TEST(copies_that_are_still_valid_are_not_sent_again)
{
    make_grids(STORED_ROWS, 2, 40);
    fill_grids();
    launch(average(&y, &x));
    assert_int_equal(bytes_for_kernels(), 2L * (bpar_ranks() - 1) * 38 * ELEMENT);
    start = model_counters();
    launch(average(&y, &x));
    assert_int_equal(bytes_for_kernels(), 0);
}

static void report_speed(double seconds_per_operation)
{
    bpar_synchronize();
    for (int report = 0; report < 100; report++)
        bpar_verdict_learn(1e9, 1e9 * seconds_per_operation);
}

// The two arrays suggest cuts that lie one row apart, and cost nearly the same.
TEST(a_kernels_speed_does_not_move_its_cuts)
{
    make_grids(STORED_ROWS, 2, 40);
    launch(over(ASSIGN, &x, 0));
    launch(over(ASSIGN, &y, 0));
    report_speed(1e-3);
    launch(average(&y, &x));
    report_speed(1e-12);
    start = model_counters();
    launch(average(&y, &x));
    assert_int_equal(bytes_for_kernels(), 0);
}

TEST(a_shifted_copy_takes_no_transfer)
{
    make_grids(STORED_FOREIGN, 1, 1000);
    start = model_counters();
    launch(over(ASSIGN, &x, 0));
    statement copy = over(ASSIGN, &y, 2);
    add_read(&copy, &x, 2);
    launch(copy);
    assert_int_equal(bytes_for_kernels(), 0);
}

TEST(a_time_loop_exchanges_once_for_many_steps)
{
    make_grids(STORED_KNOWN, 1, 4000);
    fill_grids();
    for (int time = 0; time < 20; time++) {
        launch(average(&y, &x));
        launch(average(&x, &y));
    }
    assert_in_range(model_counters().cyclic_transfers - start.cyclic_transfers, 2,
                    2 * bpar_ranks());
}

static statement falling(statement it)
{
    for (int i = -1; i < it.read_count; i++) {
        subscript *at = i < 0 ? it.target.at : it.reads[i].at;
        *at = (subscript){0, -1, at->offset + it.target.grid->size[0] - 1};
    }
    return it;
}

TEST(a_falling_loop_shares_the_batch_of_a_rising_one)
{
    make_grids(STORED_KNOWN, 1, 4000);
    fill_grids();
    for (int time = 0; time < 20; time++) {
        launch(falling(average(&y, &x)));
        launch(average(&x, &y));
    }
    assert_in_range(model_counters().cyclic_transfers - start.cyclic_transfers, 2,
                    2 * bpar_ranks());
}

TEST(a_loop_in_place_takes_one_old_element_from_the_next_rank)
{
    make_grids(STORED_KNOWN, 1, 1000);
    fill_grids();
    statement in_place = over(AHEAD, &x, 1);
    add_read(&in_place, &x, 1);
    launch(in_place);
    assert_int_equal(bytes_for_kernels(), (bpar_ranks() - 1) * ELEMENT);
}

TEST(a_reversed_or_flat_view_follows_the_rows)
{
    make_grids(STORED_KNOWN, 2, 60);
    fill_grids();
    statement reversed = over(MODIFY, &x, 0), flat = over(MODIFY, &x, 0);
    reversed.target.at[0] = (subscript){0, -1, 59};
    flat.target.flat = true;
    flat.axes = 1, flat.domain.end[0] = grid_elements(&x);
    launch(reversed);
    assert_int_equal(bytes_for_kernels(), 0);
    launch(flat);
    assert_int_equal(bytes_for_kernels(), 0);
}

TEST(untouched_zeros_are_not_sent)
{
    make_grids(STORED_ZEROED, 1, 8 << 20);
    start = model_counters();
    statement tail = over(MODIFY, &x, 0);
    tail.domain = (bpar_block){{2 << 20}, {3 << 20}};
    launch(tail);
    assert_in_range(bytes_for_kernels(), 0, 16 << 10);
    bpar_acquire(grid_element(&x, (3 << 20) - 1), ELEMENT, false);
    assert_int_equal(*grid_element(&x, (3 << 20) - 1), x.twin[(3 << 20) - 1]);
    grid_free(&x);
    grid_free(&y);
}

TEST(rows_of_zeros_are_not_sent)
{
    enum { ROWS = 30, COLUMNS = 10000 };
    x = grid_new("x", STORED_ROWS, 2, (long[]){ROWS, COLUMNS});
    y = grid_new("y", STORED_KNOWN, 1, (long[]){1});
    long last_of_a_row = (ROWS - 1) * COLUMNS - 1;
    *grid_element(&x, last_of_a_row) = x.twin[last_of_a_row] = 7;
    start = model_counters();
    launch(over(MODIFY, &x, 0));
    assert_in_range(bytes_for_kernels(), COLUMNS * ELEMENT, 2 * COLUMNS * ELEMENT);
}

TEST(one_element_comes_home_alone)
{
    make_grids(STORED_KNOWN, 2, 100);
    fill_grids();
    bpar_acquire(grid_element(&x, 9999), ELEMENT, false);
    assert_int_equal(model_counters().cyclic_bytes_sent - start.cyclic_bytes_sent, ELEMENT);
}

// y[i] = x[indices[i]], where indices[i] is i + distance within the array.
static void gather_at(grid *indices, long distance)
{
    long length = grid_elements(indices);
    bpar_acquire_object(indices->base, true);
    for (long i = 0; i < length; i++)
        *grid_element(indices, i) = indices->twin[i] = (i + distance) % length;
    statement gather = over(GATHER, &y, 0);
    add_read(&gather, indices, 0);
    add_read(&gather, &x, 0);
    for (int time = 0; time < 2; time++) {
        launch(over(MODIFY, &x, 0));
        start = model_counters();
        launch(gather);
    }
}

TEST(an_indirect_read_takes_only_what_its_indices_reach)
{
    enum { LENGTH = 6720 };
    make_grids(STORED_FOREIGN, 1, LENGTH);
    fill_grids();
    grid indices = grid_new("indices", STORED_KNOWN, 1, (long[]){LENGTH});
    gather_at(&indices, 0);
    assert_in_range(bytes_for_kernels(), 0, LENGTH * ELEMENT / 8);
    gather_at(&indices, 1); // the last index goes round to the start
    assert_in_range(bytes_for_kernels(), ELEMENT, LENGTH * ELEMENT / 8);
    gather_at(&indices, LENGTH / 2);
    assert_true(bytes_for_kernels() >= LENGTH * ELEMENT / 2);
    grid_free(&indices);
}

// The update of an elimination, whose pivot row all read.
static statement eliminate(long pivot)
{
    statement it = over(UNEVEN, &x, 0);
    it.domain.begin[0] = it.domain.begin[1] = pivot + 1;
    add_read(&it, &x, 0);
    it.reads[0].at[0] = (subscript){BPAR_NO_AXIS, 0, pivot};
    return it;
}

TEST(a_shrinking_domain_stays_where_it_was_dealt)
{
    enum { SIDE = 200, PIVOTS = 60 };
    make_grids(STORED_KNOWN, 2, SIDE);
    launch(eliminate(0));
    start = model_counters();
    for (long pivot = 1; pivot <= PIVOTS; pivot++) {
        launch(eliminate(pivot));
        bpar_synchronize();
    }
    assert_in_range(bytes_for_kernels(), 0, PIVOTS * SIDE * ELEMENT * (bpar_ranks() - 1));
    if (bpar_ranks() >= 4)
        assert_int_equal(bytes_for_kernels(), 0); // the rows were broadcast
}

TEST(several_pivots_travel_in_one_message)
{
    enum { SIDE = 200, PIVOTS = 60 };
    make_grids(STORED_ROWS, 2, SIDE);
    launch(eliminate(0));
    start = model_counters();
    for (long pivot = 1; pivot <= PIVOTS; pivot++)
        launch(eliminate(pivot));
    assert_in_range(model_counters().cyclic_transfers - start.cyclic_transfers, 0,
                    (long)bpar_ranks() * (bpar_ranks() - 1) * PIVOTS / 3);
}

TEST(a_boundary_row_shares_the_batch_of_the_inside)
{
    enum { SIDE = 400 };
    make_grids(STORED_KNOWN, 2, SIDE);
    fill_grids();
    grid row = {"row", STORED_KNOWN, 1, {SIDE}, grid_element(&x, 0), x.twin};
    for (int time = 0; time < 10; time++) {
        launch(average(&y, &x));
        launch(over(ASSIGN, &row, 0));
        launch(average(&x, &y));
    }
    assert_in_range(model_counters().cyclic_transfers - start.cyclic_transfers, 2,
                    2 * bpar_ranks());
}

TEST(a_wavefront_is_shared)
{
    make_grids(STORED_KNOWN, 2, 90);
    fill_grids();
    long on_host = bpar_counters.iterations;
    statement wave = over(WAVEFRONT, &x, 1);
    add_read(&wave, &x, -1);
    launch(wave);
    assert_int_equal(bytes_for_kernels(), (bpar_ranks() - 1) * 88L * ELEMENT);
    assert_in_range(bpar_counters.iterations - on_host, 88, 88 * 88 / 2 + 1);
}

#define CHECKED(test) cmocka_unit_test_teardown(test, check_grids)

int main(void)
{
    model_start();
    const struct CMUnitTest tests[] = {
        CHECKED(an_average_takes_two_cyclic_transfers_of_one_element),
        CHECKED(copies_that_are_still_valid_are_not_sent_again),
        CHECKED(a_kernels_speed_does_not_move_its_cuts),
        CHECKED(a_shifted_copy_takes_no_transfer),
        CHECKED(a_time_loop_exchanges_once_for_many_steps),
        CHECKED(a_falling_loop_shares_the_batch_of_a_rising_one),
        CHECKED(a_loop_in_place_takes_one_old_element_from_the_next_rank),
        CHECKED(a_reversed_or_flat_view_follows_the_rows),
        cmocka_unit_test(untouched_zeros_are_not_sent),
        CHECKED(rows_of_zeros_are_not_sent),
        CHECKED(one_element_comes_home_alone),
        CHECKED(an_indirect_read_takes_only_what_its_indices_reach),
        CHECKED(a_shrinking_domain_stays_where_it_was_dealt),
        CHECKED(several_pivots_travel_in_one_message),
        CHECKED(a_boundary_row_shares_the_batch_of_the_inside),
        CHECKED(a_wavefront_is_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
