// The planner for hundreds of ranks, all in one process.
#include "cube.h"

#include "base/allocate.h"
#include "schedule/plan_cache.h"
#include "support/unit.h"

enum { RANKS = 256, SIDE = 640 };

// Seconds for a byte.
static const double FAST_LINK = 1e-10, SLOW_LINK = 1e-9;

static const bpar_move *next_move(const bpar_moves *moves, const bpar_move *from, int peer,
                                  bool sends)
{
    while (from < moves->items + moves->count && (from->peer != peer || from->sends != sends))
        from++;
    return from < moves->items + moves->count ? from : NULL;
}

static void assert_ends_agree(const bpar_moves *sent, int sender, const bpar_moves *received,
                              int receiver)
{
    const bpar_move *out = next_move(sent, sent->items, receiver, true);
    const bpar_move *in = next_move(received, received->items, sender, false);
    while (out && in) {
        assert_int_equal(out->slot, in->slot);
        assert_memory_equal(&out->box, &in->box, sizeof out->box);
        out = next_move(sent, out + 1, receiver, true);
        in = next_move(received, in + 1, sender, false);
    }
    assert_true(!out && !in);
}

TEST(both_ends_of_every_message_agree_and_only_neighbours_talk)
{
    cube_loop loop = cube_loop_new(SIDE, 6, RANKS, FAST_LINK);
    bpar_plan *plans = BPAR_NEW(bpar_plan, RANKS);
    long iterations = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        bpar_coherence *states[CUBES];
        cube_open_states(&loop, rank, RANKS, states);
        plans[rank] = bpar_plan_chain(&loop.chain, &loop.option.schedule, rank, states);
        iterations += plans[rank].iterations;
        assert_in_range(plans[rank].moves.count, 6, 6 * 2 * 26 * 2);
        cube_close_states(states);
    }
    assert_int_equal(iterations, 6L * (SIDE - 2) * (SIDE - 2) * (SIDE - 2));
    for (int sender = 0; sender < RANKS; sender++)
        for (int receiver = 0; receiver < RANKS; receiver++)
            assert_ends_agree(&plans[sender].moves, sender, &plans[receiver].moves, receiver);
    for (int rank = 0; rank < RANKS; rank++)
        bpar_plan_release(&plans[rank]);
    free(plans);
    cube_loop_release(&loop);
}

static int dimensions_cut(long side, int ranks, double link)
{
    cube_loop loop = cube_loop_new(side, 20, ranks, link);
    int cuts = 0;
    for (int dim = 0; dim < BPAR_TEMPLATE_DIMS; dim++)
        cuts += bpar_template_cuts(loop.option.schedule.templates.items, dim);
    cube_loop_release(&loop);
    return cuts;
}

TEST(more_ranks_get_a_grid_of_more_dimensions)
{
    assert_int_equal(dimensions_cut(400, 8, FAST_LINK), 1);
    assert_int_equal(dimensions_cut(256, 16, FAST_LINK), 2);
    assert_int_equal(dimensions_cut(SIDE, RANKS, FAST_LINK), 2);
    assert_int_equal(dimensions_cut(1024, 4096, SLOW_LINK), 3);
    assert_int_equal(dimensions_cut(6, RANKS, FAST_LINK), 0);
}

TEST(a_loop_soon_reuses_its_plan_and_its_states)
{
    cube_loop loop = cube_loop_new(SIDE, 2, RANKS, FAST_LINK);
    bpar_memo cache = bpar_plan_cache();
    bpar_coherence *states[CUBES];
    cube_open_states(&loop, 100, RANKS, states);
    for (int time = 0; time < 50; time++) {
        const bpar_plan *plan =
            bpar_plan_cached(&cache, "", 1, &loop.chain, &loop.option.schedule, 100, states);
        assert_true(plan->calls.count > 0);
    }
    assert_in_range(cache.count, 1, 4);
    cube_close_states(states);
    bpar_memo_clear(&cache);
    cube_loop_release(&loop);
}

// As a nest leaves them that fills both cubes, surfaces included.
static void fill_cubes(const cube_loop *loop, bpar_coherence **states)
{
    bpar_cells cells = {0};
    bpar_template_cells(loop->option.schedule.templates.items, BPAR_ANY_RANK, &cells);
    BPAR_EACH (cell, &cells) {
        bpar_box box =
            bpar_box_intersect(BPAR_DIMS, &cell->box, &(bpar_box){{0}, {SIDE, SIDE, 8L * SIDE, 1}});
        for (int cube = 0; cube < CUBES; cube++)
            bpar_coherence_write(states[cube], cell->owner, &box);
    }
    BPAR_RELEASE(&cells);
}

static void assert_planned_twice(int steps, int ranks)
{
    cube_loop loop = cube_loop_new(SIDE, steps, ranks, FAST_LINK);
    for (int rank = 0; rank < 3; rank++) {
        bpar_memo cache = bpar_plan_cache();
        bpar_coherence *states[CUBES];
        cube_open_states(&loop, rank, ranks, states);
        fill_cubes(&loop, states);
        for (int time = 0; time < 5; time++)
            bpar_plan_cached(&cache, "", 1, &loop.chain, &loop.option.schedule, rank, states);
        assert_int_equal(cache.count, 2);
        cube_close_states(states);
        bpar_memo_clear(&cache);
    }
    cube_loop_release(&loop);
}

TEST(ranks_at_the_surface_plan_a_loop_only_twice)
{
    for (int steps = 2; steps <= 12; steps += 2)
        for (int across = 12; across <= 16; across += 4)
            assert_planned_twice(steps, across * across);
}

TEST(states_do_not_show_the_order_of_writes)
{
    bpar_shape shape = bpar_shape_flat(0);
    bpar_coherence *states[2];
    for (int way = 0; way < 2; way++) {
        states[way] = bpar_coherence_new(0, 2, &shape);
        for (long turn = 0; turn < 3; turn++) {
            long start = 16 * (way ? 2 - turn : turn);
            bpar_coherence_write(states[way], 1, &(bpar_box){{start}, {start + 8, 1, 1, 1}});
        }
    }
    assert_true(bpar_coherence_same(states[0], states[1]));
    for (int way = 0; way < 2; way++)
        bpar_coherence_release(states[way]);
}

TEST(a_loop_that_recurs_keeps_the_layouts_of_all_its_arrays)
{
    cube_loop loop = cube_loop_new(SIDE, 12, RANKS, FAST_LINK);
    bpar_option again = cube_loop_place(&loop, loop.option.layouts);
    assert_true(bpar_template_size(again.schedule.templates.items) == RANKS);
    for (int cube = 0; cube < CUBES; cube++) {
        assert_true(bpar_layout_exists(&loop.option.layouts[cube]));
        assert_false(bpar_layout_exists(&again.layouts[cube]));
    }
    bpar_option_release(&again);
    cube_loop_release(&loop);
}

// Rows and columns each follow an axis, or BPAR_NO_AXIS for all of them.
static void touch_matrix(bpar_chain *chain, int view, bpar_mode mode, int rows, int columns)
{
    bpar_touch touch = {view, mode, {{0}}};
    for (int dim = 0; dim < 2; dim++) {
        int axis = dim ? columns : rows;
        long reach = axis == BPAR_NO_AXIS ? BPAR_UNBOUNDED : 0;
        touch.spans[dim] = (bpar_span){axis, !reach, 1, -reach, reach, 0, SIDE - 1, 0};
    }
    BPAR_PUSH(&chain->touches, touch);
}

static void add_matrix_step(bpar_chain *chain, int touches, double operations_each)
{
    bpar_chain_add_step(chain, (bpar_pattern){.kernel = (int)chain->steps.count,
                                              .cuttable = 3,
                                              .axes = 2,
                                              .touch_count = touches,
                                              .operations = operations_each * SIDE * SIDE,
                                              .domain = {{0}, {SIDE, SIDE, 1, 1}}});
}

TEST(the_factors_of_a_product_are_filled_on_the_whole_grid)
{
    enum { LEFT, RIGHT, PRODUCT };
    bpar_chain chain = {0};
    for (int matrix = LEFT; matrix <= PRODUCT; matrix++)
        bpar_chain_view(&chain, &(bpar_view){bpar_chain_slot(&chain, matrix),
                                             2,
                                             0,
                                             {8L * SIDE, 8},
                                             -BPAR_UNBOUNDED,
                                             BPAR_UNBOUNDED});
    for (int factor = LEFT; factor <= RIGHT; factor++) {
        touch_matrix(&chain, factor, BPAR_WRITE, 0, 1);
        add_matrix_step(&chain, 1, 4);
    }
    touch_matrix(&chain, LEFT, BPAR_READ, 0, BPAR_NO_AXIS);
    touch_matrix(&chain, RIGHT, BPAR_READ, BPAR_NO_AXIS, 1);
    touch_matrix(&chain, PRODUCT, BPAR_WRITE, 0, 1);
    add_matrix_step(&chain, 3, 4 * SIDE);
    bpar_grouping grouping = bpar_group_chain(&chain);
    for (int k = 0; k < 2; k++)
        for (int factor = LEFT; factor <= RIGHT; factor++) {
            assert_int_equal(grouping.seats[factor].axis[k], k);
            assert_int_equal(bpar_group_member(grouping.groups.items, factor)->dim[k], k);
        }
    bpar_grouping_release(&grouping);
    bpar_chain_release(&chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_ends_of_every_message_agree_and_only_neighbours_talk),
        cmocka_unit_test(more_ranks_get_a_grid_of_more_dimensions),
        cmocka_unit_test(a_loop_soon_reuses_its_plan_and_its_states),
        cmocka_unit_test(ranks_at_the_surface_plan_a_loop_only_twice),
        cmocka_unit_test(states_do_not_show_the_order_of_writes),
        cmocka_unit_test(a_loop_that_recurs_keeps_the_layouts_of_all_its_arrays),
        cmocka_unit_test(the_factors_of_a_product_are_filled_on_the_whole_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
