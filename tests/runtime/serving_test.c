// What serial code gets from the runtime apart from acquires, under BPAR_DISTRIBUTE=auto.
#include "model.h"

#include "host/blocks.h"
#include "host/gate.h"
#include "memory/pages.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE_BYTES = 6 << 20, MOST_CALLS = 1000 };

// The time of the last call stands in for the clock: one in the future is always recent.
static bool goes_on_after(bpar_pace *pace, double last)
{
    pace->last = last;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the operators order it
    return BPAR_UNHURRIED(*pace);
}

static int hurry_until_skipped(bpar_pace *pace)
{
    int calls = 0;
    while (goes_on_after(pace, INFINITY))
        assert_true(++calls < MOST_CALLS);
    return calls;
}

TEST(a_recursion_in_quick_succession_is_passed_over_and_then_tried_again)
{
    bpar_pace pace = {0};
    int calls = hurry_until_skipped(&pace);
    assert_true(calls > 1);
    long skipped = 1;
    while (!goes_on_after(&pace, -INFINITY))
        skipped++;
    assert_true(skipped > 100L * calls);
    assert_true(isfinite(pace.last));
    assert_int_equal(hurry_until_skipped(&pace), calls);
}

TEST(a_recursion_with_pauses_is_never_passed_over)
{
    bpar_pace pace = {0};
    for (int call = 0; call < MOST_CALLS; call++)
        assert_true(goes_on_after(&pace, call % 10 ? INFINITY : -INFINITY));
}

TEST(a_recursion_within_a_kernel_is_not_launched)
{
    assert_true(bpar_enter());
    int goes_on = bpar_keep_pace(&(bpar_pace){0});
    bpar_leave();
    assert_false(goes_on);
}

static bool lies_in_one_mapping(bpar_range block)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    bool found = false;
    char *line = NULL, *dash;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        long low = strtol(line, &dash, 16);
        found |= bpar_range_holds((bpar_range){low, strtol(dash + 1, NULL, 16)}, block);
    }
    free(line);
    fclose(maps);
    return found;
}

// Linux moves a block without copying only if that is so.
TEST(a_block_that_grows_stays_one_mapping)
{
    void *block = bpar_realloc(bpar_malloc(1 << 20), LARGE_BYTES);
    assert_true(lies_in_one_mapping(bpar_range_at(block, LARGE_BYTES)));
    bpar_pages_advise(bpar_range_at(block, LARGE_BYTES), true); // as a launch does
    bpar_block_note_resizing(block, 2L * LARGE_BYTES);
    assert_true(lies_in_one_mapping(bpar_range_at(block, LARGE_BYTES)));
    bpar_free(block);
}

TEST(blocks_that_no_nest_touches_are_left_to_libc_until_one_is_touched)
{
    bpar_caller = BPAR_SERIAL;
    int lives = 0;
    for (; bpar_block_is_promising(LARGE_BYTES); lives++) {
        assert_true(lives < MOST_CALLS);
        bpar_free(bpar_malloc(LARGE_BYTES));
    }
    assert_true(lives > 1 && bpar_block_is_promising(4L * LARGE_BYTES));
    grid x = grid_new("x", STORED_KNOWN, 1, (long[]){LARGE_BYTES / sizeof(element)});
    statement update = over(MODIFY, &x, 0);
    assert_true(model_run(&update));
    grid_check(&x);
    grid_free(&x);
    assert_true(bpar_block_is_promising(LARGE_BYTES));
}

int main(void)
{
    model_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recursion_in_quick_succession_is_passed_over_and_then_tried_again),
        cmocka_unit_test(a_recursion_with_pauses_is_never_passed_over),
        cmocka_unit_test(a_recursion_within_a_kernel_is_not_launched),
        cmocka_unit_test(a_block_that_grows_stays_one_mapping),
        cmocka_unit_test(blocks_that_no_nest_touches_are_left_to_libc_until_one_is_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
