#include "support/ranks.h"

#include <bpar/bpar.h>

static long total(long own)
{
    bpar_all_reduce(&own, 1, BPAR_INT64, BPAR_SUM);
    return own;
}

typedef struct {
    long phase, depth;
} Branch;

// Each item begets two on random ranks, so the work ends at a time that no rank can foresee.
TEST(a_phase_ends_when_every_item_is_delivered_and_no_sooner)
{
    Random random = {bpar_rank()};
    bpar_mailbox *mailbox = bpar_mailbox_new(sizeof(Branch));
    for (long phase = 0; phase < 14; phase++) {
        if (bpar_rank() == phase % bpar_ranks())
            bpar_mailbox_post(mailbox, 0, &(Branch){phase, phase});
        long seen = 0, count;
        for (const Branch *items; (items = bpar_mailbox_wait(mailbox, &count)); seen += count)
            for (long i = 0; i < 2 * count; i++) {
                assert_int_equal(items[i / 2].phase, phase);
                if (items[i / 2].depth)
                    bpar_mailbox_post(mailbox, (int)random_between(&random, 0, bpar_ranks() - 1),
                                      &(Branch){phase, items[i / 2].depth - 1});
            }
        // Every other phase follows the last with no collective in between.
        if (phase % 2)
            assert_int_equal(total(seen), (2L << phase) - 1);
    }
    bpar_mailbox_free(mailbox);
}

typedef struct {
    int sender, number;
    char padding[1000];
} Parcel;

TEST(ranks_that_all_flood_each_other_keep_order_and_do_not_deadlock)
{
    enum { PARCELS = 1000 };
    bpar_mailbox *mailbox = bpar_mailbox_new(sizeof(Parcel));
    for (int number = 0; number < PARCELS; number++)
        for (int peer = 0; peer < bpar_ranks(); peer++)
            bpar_mailbox_post(mailbox, peer, &(Parcel){.sender = bpar_rank(), .number = number});
    int *next = test_calloc(bpar_ranks(), sizeof *next);
    long count;
    for (const Parcel *items; (items = bpar_mailbox_wait(mailbox, &count));)
        for (long i = 0; i < count; i++)
            assert_int_equal(items[i].number, next[items[i].sender]++);
    for (int peer = 0; peer < bpar_ranks(); peer++)
        assert_int_equal(next[peer], PARCELS);
    test_free(next);
    bpar_mailbox_free(mailbox);
}

// Rank 0 flushes after every item, to a rank that takes none until rank 0 has counted.
TEST(a_sender_gets_only_so_far_ahead)
{
    if (bpar_ranks() == 1)
        return;
    bpar_mailbox *mailbox = bpar_mailbox_new(1);
    long before = bpar_counters.messages_sent, seen = 0, count;
    for (int i = 0; bpar_rank() == 0 && i < 500; i++) {
        bpar_mailbox_post(mailbox, 1, "x");
        bpar_mailbox_flush(mailbox);
    }
    assert_in_range(total(bpar_counters.messages_sent - before), 1, 32);
    while (bpar_mailbox_wait(mailbox, &count))
        seen += count;
    assert_int_equal(total(seen), 500);
    bpar_mailbox_free(mailbox);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phase_ends_when_every_item_is_delivered_and_no_sooner),
        cmocka_unit_test(ranks_that_all_flood_each_other_keep_order_and_do_not_deadlock),
        cmocka_unit_test(a_sender_gets_only_so_far_ahead),
    };
    return RUN_ON_RANKS(tests);
}
