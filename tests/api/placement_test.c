#include "api/shapes.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static int owner_by_definition(const bpar_placement *placement, const long *index)
{
    long sum = placement->first;
    for (int dim = 0; dim < placement->dims; dim++) {
        double shifted = (double)(index[dim] + placement->offset[dim]);
        sum += (long)floor(shifted / (double)placement->block[dim]) * placement->step[dim];
    }
    return (int)((sum % placement->ranks + placement->ranks) % placement->ranks);
}

typedef struct {
    bpar_placement placement;
    bpar_box region;
    int rank;
    char *visits; // for each element of the region
    long last_start;
} Survey;

static long position(const Survey *survey, const long *index)
{
    long number = 0;
    for (int dim = 0; dim < survey->placement.dims; dim++) {
        long begin = survey->region.begin[dim], end = survey->region.end[dim];
        assert_true(index[dim] >= begin && index[dim] < end);
        number = number * (end - begin) + index[dim] - begin;
    }
    return number;
}

static void mark(const bpar_box *block, int owner, void *context)
{
    Survey *survey = context;
    assert_true(position(survey, block->begin) > survey->last_start);
    survey->last_start = position(survey, block->begin);
    long index[BPAR_DIMS] = {0};
    for (long i = 0; nth_index(survey->placement.dims, block, i, index); i++) {
        assert_int_equal(owner, owner_by_definition(&survey->placement, index));
        survey->visits[position(survey, index)]++;
    }
}

static Survey random_survey(Random *random)
{
    int dims = (int)random_between(random, 1, BPAR_DIMS),
        ranks = (int)random_between(random, 1, 24);
    Survey survey = {.placement = random_placement(random, dims, ranks), .last_start = -1};
    survey.rank = (int)random_between(random, BPAR_ANY_RANK, ranks);
    for (int dim = 0; dim < dims; dim++) {
        survey.region.begin[dim] = random_between(random, -20, 20);
        survey.region.end[dim] = survey.region.begin[dim] + random_between(random, 0, 36 / dims);
    }
    survey.visits = calloc(bpar_box_elements(dims, &survey.region) + 1, 1);
    return survey;
}

TEST(blocks_cover_just_what_the_definition_gives_a_rank)
{
    Random random = {1};
    for (int trial = 0; trial < 4000; trial++) {
        Survey survey = random_survey(&random);
        bpar_visit_blocks(&survey.placement, &survey.region, survey.rank, mark, &survey);
        long index[BPAR_DIMS] = {0};
        for (long i = 0; nth_index(survey.placement.dims, &survey.region, i, index); i++) {
            int owner = owner_by_definition(&survey.placement, index);
            assert_int_equal(bpar_owner(&survey.placement, index), owner);
            assert_int_equal(survey.visits[i],
                             survey.rank == BPAR_ANY_RANK || survey.rank == owner);
        }
        free(survey.visits);
    }
}

TEST(other_ranks_blocks_are_not_scanned)
{
    // A scan of these 2^41 blocks would never end.
    bpar_placement placement = {.dims = 1, .ranks = INT_MAX, .block = {1}, .step = {1000003}};
    bpar_box region = {.end = {1024L * INT_MAX}}, blocks[2];
    assert_int_equal(bpar_owned_blocks(&placement, &region, 12345, blocks, 2), 1024);
    assert_int_equal(bpar_owner(&placement, blocks[1].begin), 12345);
    assert_int_equal(blocks[1].begin[0] - blocks[0].begin[0], INT_MAX);
}

TEST(a_block_placement_follows_its_grid)
{
    const long extent[] = {10, 7, 5};
    bpar_placement placement = bpar_placement_blocks(3, extent, (int[]){2, 3, 1});
    bpar_box all = bpar_box_of(3, extent), block;
    assert_int_equal(placement.ranks, 6);
    assert_int_equal(bpar_owned_blocks(&placement, &all, 5, &block, 1), 1);
    assert_memory_equal(&block, (&(bpar_box){{5, 6, 0}, {10, 7, 5}}), sizeof block);
}

TEST(a_cyclic_placement_deals_blocks_in_turn)
{
    bpar_placement placement = bpar_placement_cyclic(1, (long[]){2}, (int[]){3});
    const int owners[] = {0, 0, 1, 1, 2, 2, 0, 0, 1};
    for (long i = 0; i < 9; i++)
        assert_int_equal(bpar_owner(&placement, &i), owners[i]);
}

static void assert_grid(int dims, const long *extent, int ranks, const int *expected)
{
    int grid[BPAR_DIMS];
    bpar_choose_grid(dims, extent, ranks, grid);
    assert_memory_equal(grid, expected, dims * sizeof(int));
}

TEST(grids_have_the_least_surface)
{
    assert_grid(2, (long[]){1024, 1024}, 2, (int[]){2, 1});
    assert_grid(2, (long[]){1024, 1024}, 16, (int[]){4, 4});
    assert_grid(2, (long[]){4, 4096}, 8, (int[]){1, 8});
    assert_grid(3, (long[]){512, 512, 512}, 64, (int[]){4, 4, 4});
}

TEST(faults_are_named)
{
    assert_null(bpar_placement_fault(&(bpar_placement){.dims = 1, .ranks = 1, .block = {1}}));
    assert_non_null(bpar_placement_fault(&(bpar_placement){.dims = 5, .ranks = 1, .block = {1}}));
    assert_non_null(bpar_placement_fault(&(bpar_placement){.dims = 1, .ranks = 0, .block = {1}}));
    assert_non_null(bpar_placement_fault(&(bpar_placement){.dims = 2, .ranks = 1, .block = {1}}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_cover_just_what_the_definition_gives_a_rank),
        cmocka_unit_test(other_ranks_blocks_are_not_scanned),
        cmocka_unit_test(a_block_placement_follows_its_grid),
        cmocka_unit_test(a_cyclic_placement_deals_blocks_in_turn),
        cmocka_unit_test(grids_have_the_least_surface),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
