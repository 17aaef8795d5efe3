// Sets of ranges, against the owner of each byte.
#include "memory/range_set.h"

#include "support/unit.h"

#include <string.h>

enum { ADDRESSES = 20000, TURNS = 60000 };

typedef struct {
    bpar_range_set set;
    bpar_range holders[ADDRESSES]; // empty where there is no member
} twins;

static bpar_range lowest_in(const twins *self, bpar_range range)
{
    for (long address = range.low; address < range.high; address++)
        if (!bpar_range_empty(self->holders[address]))
            return self->holders[address];
    return (bpar_range){0};
}

static void set_holders(twins *self, bpar_range range, bpar_range holder)
{
    for (long address = range.low; address < range.high; address++)
        self->holders[address] = holder;
}

static void check_find(twins *self, bpar_range range)
{
    bpar_range expected = lowest_in(self, range);
    const bpar_entry *found = bpar_ranges_find(&self->set, range);
    assert_int_equal(found ? found->range.low : 0, expected.low);
    assert_int_equal(found ? found->range.high : 0, expected.high);
    assert_int_equal(found ? found->part : 0, expected.low);
}

static void remove_from(twins *self, bpar_range range)
{
    bpar_ranges_remove(&self->set, range);
    for (bpar_range old; old = lowest_in(self, range), !bpar_range_empty(old); range.low = old.high)
        set_holders(self, old, (bpar_range){0});
}

static void replace_in(twins *self, bpar_range range)
{
    remove_from(self, range);
    bpar_ranges_insert(&self->set, (bpar_entry){range, 0, (int)range.low});
    set_holders(self, range, range);
}

static bpar_range random_range(Random *random, long longest)
{
    long low = random_between(random, 0, ADDRESSES - 1);
    return (bpar_range){low, bpar_min(ADDRESSES, low + random_between(random, 1, longest))};
}

TEST(a_set_finds_the_lowest_member_after_any_changes)
{
    static twins self;
    Random random = {1};
    for (int turn = 0; turn < TURNS; turn++) {
        long choice = random_between(&random, 0, 9999);
        if (choice == 0) {
            bpar_ranges_clear(&self.set);
            memset(self.holders, 0, sizeof self.holders);
        } else if (choice < 10) {
            remove_from(&self, random_range(&random, ADDRESSES / 4));
        } else {
            (choice < 2000 ? remove_from : replace_in)(&self, random_range(&random, 6));
        }
        check_find(&self, random_range(&random, turn % 50 ? 8 : 2000));
    }
    remove_from(&self, (bpar_range){0, ADDRESSES});
    assert_false(bpar_ranges_exist(&self.set));
}

TEST(members_may_come_in_either_order_and_between_others)
{
    static twins self;
    for (long low = 0; low < ADDRESSES; low += 4)
        replace_in(&self, (bpar_range){low, low + 1});
    for (long low = ADDRESSES - 2; low > 0; low -= 4)
        replace_in(&self, (bpar_range){low - 1, low + 1});
    for (long low = 0; low < ADDRESSES; low++)
        check_find(&self, (bpar_range){low, low + 1});
    bpar_ranges_clear(&self.set);
    assert_null(bpar_ranges_find(&self.set, (bpar_range){0, ADDRESSES}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_finds_the_lowest_member_after_any_changes),
        cmocka_unit_test(members_may_come_in_either_order_and_between_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
