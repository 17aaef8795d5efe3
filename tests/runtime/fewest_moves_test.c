// Small loops of a[i + c] assignments move no more than under the best balanced placement.
#include "model.h"

#include <bpar/job.h>

#include "base/integers.h"
#include "support/unit.h"

#include <limits.h>

enum { INPUTS = 2, MOST_ARRAYS = 4, REACH = 4, LONGEST = 40, LOOPS = 60 };

// The first arrays are filled by nests of their own. Each of the others is assigned by a statement.
typedef struct {
    int arrays;
    long length;
    grid grids[MOST_ARRAYS];
    statement statements[MOST_ARRAYS];
} program;

typedef struct {
    long block, step[MOST_ARRAYS], first[MOST_ARRAYS];
} parameters;

static int owner(const parameters *chosen, long array, long index)
{
    return (int)((index / chosen->block * chosen->step[array] + chosen->first[array]) %
                 bpar_ranks());
}

// The owner of each target computes, and is sent each element that it lacks once.
static long elements_moved(const program *self, const parameters *chosen)
{
    unsigned sent[MOST_ARRAYS][LONGEST] = {{0}};
    long moved = 0;
    for (int array = INPUTS; array < self->arrays; array++) {
        const statement *it = &self->statements[array];
        for (long i = it->domain.begin[0]; i < it->domain.end[0]; i++)
            for (const reference *read = it->reads; read < it->reads + it->read_count; read++) {
                long source = read->grid - self->grids, index = i + read->at[0].offset;
                int rank = owner(chosen, array, i + it->target.at[0].offset);
                moved += rank != owner(chosen, source, index) && !(sent[source][index] >> rank & 1);
                sent[source][index] |= 1U << rank;
            }
    }
    return moved;
}

static bool is_balanced(const program *self, const parameters *chosen, int array)
{
    long held[LONGEST] = {0};
    for (long index = 0; index < self->length; index++)
        if (++held[owner(chosen, array, index)] > bpar_ceil_divide(self->length, bpar_ranks()))
            return false;
    return true;
}

static long fewest_from(const program *self, parameters *chosen, int array)
{
    if (array == self->arrays)
        return elements_moved(self, chosen);
    long fewest = LONG_MAX;
    for (chosen->step[array] = 0; chosen->step[array] < bpar_ranks(); chosen->step[array]++)
        for (chosen->first[array] = 0; chosen->first[array] < bpar_ranks(); chosen->first[array]++)
            if (is_balanced(self, chosen, array))
                fewest = bpar_min(fewest, fewest_from(self, chosen, array + 1));
    return fewest;
}

static long fewest_by_search(const program *self)
{
    long fewest = LONG_MAX;
    for (parameters chosen = {.block = 1}; chosen.block <= self->length; chosen.block++)
        fewest = bpar_min(fewest, fewest_from(self, &chosen, 0));
    return fewest;
}

static void make_grids(program *self)
{
    for (int array = 0; array < self->arrays; array++) {
        self->grids[array] = grid_new("x", STORED_KNOWN, 1, &self->length);
        self->statements[array] = over(ASSIGN, &self->grids[array], array < INPUTS ? 0 : REACH);
    }
}

// An assigned array is read only where it has been written.
static void add_random_read(program *self, int array, Random *random)
{
    long source = random_between(random, 0, array - 1);
    add_read(&self->statements[array], &self->grids[source],
             source < INPUTS ? random_between(random, -REACH, REACH)
                             : self->statements[source].target.at[0].offset);
}

// Also checks the prediction and the values.
static long elements_sent(program *self)
{
    bpar_counter_set before = model_counters();
    for (int array = 0; array < self->arrays; array++)
        assert_true(model_run(&self->statements[array]));
    bpar_counter_set after = model_counters();
    long bytes = after.kernel_bytes_sent - before.kernel_bytes_sent;
    assert_int_equal(bytes, after.predicted_bytes - before.predicted_bytes);
    assert_int_equal(after.unpredicted_chains, before.unpredicted_chains);
    for (int array = 0; array < self->arrays; array++) {
        grid_check(&self->grids[array]);
        grid_free(&self->grids[array]);
    }
    return bytes / (long)sizeof(element);
}

TEST(random_loops_beat_or_match_exhaustive_search)
{
    Random random = {1};
    long all_sent = 0;
    for (int loop = 0; loop < LOOPS; loop++) {
        program self = {(int)random_between(&random, INPUTS + 1, MOST_ARRAYS),
                        .length = random_between(&random, 20, LONGEST)};
        make_grids(&self);
        for (int array = INPUTS; array < self.arrays; array++) {
            self.statements[array].target.at[0].offset = random_between(&random, -REACH, REACH);
            for (long reads = random_between(&random, 1, 3); reads; reads--)
                add_random_read(&self, array, &random);
        }
        long fewest = fewest_by_search(&self), sent = elements_sent(&self);
        if (sent > fewest)
            fail_msg("loop %d moves %ld elements, where %ld would do", loop, sent, fewest);
        all_sent += sent;
    }
    assert_true(all_sent > 0);
}

// y[i] = x[i] + x[i + distance]
static long sent_for_distance(long length, long distance)
{
    program self = {INPUTS + 1, .length = length};
    make_grids(&self);
    statement *sum = &self.statements[INPUTS];
    sum->domain = (bpar_block){{0}, {length - distance}};
    add_read(sum, self.grids, 0);
    add_read(sum, self.grids, distance);
    return elements_sent(&self);
}

TEST(offsets_of_whole_turns_are_free)
{
    assert_int_equal(sent_for_distance(LONGEST, bpar_ranks()), 0);
    assert_int_equal(sent_for_distance(10000L * bpar_ranks(), 2500L * bpar_ranks()), 0);
}

TEST(long_loops_with_short_offsets_keep_their_blocks)
{
    assert_int_equal(sent_for_distance(10000, 4), 4 * (bpar_ranks() - 1));
}

int main(void)
{
    model_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_loops_beat_or_match_exhaustive_search),
        cmocka_unit_test(offsets_of_whole_turns_are_free),
        cmocka_unit_test(long_loops_with_short_offsets_keep_their_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
