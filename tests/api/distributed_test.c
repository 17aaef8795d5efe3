#include "api/shapes.h"
#include "support/ranks.h"

#include "base/allocate.h"
#include "base/integers.h"

#include <bpar/bpar.h>

#include <string.h>

enum { TRIALS = 150 };

static void place_at_random(Random *random, bpar_layout *layout, int dims)
{
    int ranks = (int)bpar_min(bpar_ranks(), random_between(random, 1, 3L * bpar_ranks()));
    layout->placement = random_placement(random, dims, ranks);
    for (int dim = 0; dim < dims; dim++) {
        layout->halo[dim] = random_between(random, 0, 5 - dims);
        layout->periodic[dim] = random_between(random, 0, 1);
    }
}

static bpar_layout random_layout(Random *random)
{
    int dims = (int)random_between(random, 1, BPAR_DIMS);
    bpar_layout layout = {.element_bytes = sizeof(int)};
    for (int dim = 0; dim < dims; dim++)
        layout.extent[dim] = random_between(random, 0, 22 / dims);
    place_at_random(random, &layout, dims);
    return layout;
}

static bpar_box whole_box(const bpar_layout *layout)
{
    return bpar_box_of(layout->placement.dims, layout->extent);
}

// Elements count from 1 in row-major order. There is 0 beyond an end that is not periodic.
static int value_at(const bpar_layout *layout, const long *index)
{
    long number = 0;
    for (int dim = 0; dim < layout->placement.dims; dim++) {
        long wrapped = bpar_modulo(index[dim], bpar_max(1, layout->extent[dim]));
        if (wrapped != index[dim] && !layout->periodic[dim])
            return 0;
        number = number * layout->extent[dim] + wrapped;
    }
    return (int)number + 1;
}

static int *counting(long elements)
{
    int *whole = BPAR_NEW(int, elements);
    for (long i = 0; i < elements; i++)
        whole[i] = (int)i + 1;
    return whole;
}

static long element_count(const bpar_layout *layout)
{
    bpar_box all = whole_box(layout);
    return bpar_box_elements(layout->placement.dims, &all);
}

static bpar_distributed *scattered(const bpar_layout *layout, int root)
{
    bpar_distributed *array = bpar_distributed_new(layout);
    int *whole = root == bpar_rank() ? counting(element_count(layout)) : NULL;
    bpar_scatter_array(array, root, whole);
    free(whole);
    return array;
}

static void assert_owners_hold_values(const bpar_distributed *array, const bpar_layout *layout)
{
    bpar_box all = whole_box(layout);
    long index[BPAR_DIMS] = {0};
    for (long i = 0; nth_index(layout->placement.dims, &all, i, index); i++) {
        const int *element = bpar_local_element(array, index);
        bool owned = bpar_owner(&layout->placement, index) == bpar_rank();
        assert_int_equal(element ? *element : 0, owned ? i + 1 : 0);
    }
}

static void assert_gathers(const bpar_distributed *array, const bpar_layout *layout, int root)
{
    long elements = element_count(layout);
    int *whole = BPAR_NEW(int, elements), *expected = counting(elements);
    bpar_gather_array(array, root, root == bpar_rank() ? whole : NULL);
    if (root == bpar_rank())
        assert_memory_equal(whole, expected, elements * sizeof(int));
    free(expected);
    free(whole);
}

TEST(elements_survive_scatter_redistribution_and_gather)
{
    Random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        bpar_layout first = random_layout(&random), second = first;
        place_at_random(&random, &second, first.placement.dims);
        bpar_distributed *from = scattered(&first, trial % bpar_ranks());
        bpar_distributed *to = bpar_distributed_new(&second);
        assert_owners_hold_values(from, &first);
        bpar_redistribute(to, from);
        assert_owners_hold_values(to, &second);
        assert_gathers(to, &second, trial / 2 % bpar_ranks());
        bpar_distributed_free(to);
        bpar_distributed_free(from);
    }
}

static void assert_halo(const bpar_local_block *block, const bpar_layout *layout)
{
    bpar_box stored = block->box;
    for (int dim = 0; dim < block->dims; dim++) {
        stored.begin[dim] -= layout->halo[dim];
        stored.end[dim] += layout->halo[dim];
    }
    long index[BPAR_DIMS] = {0};
    for (long i = 0; nth_index(block->dims, &stored, i, index); i++)
        assert_int_equal(*(int *)bpar_block_element(block, index), value_at(layout, index));
}

TEST(halos_hold_their_owners_values)
{
    Random random = {3};
    for (int trial = 0; trial < TRIALS; trial++) {
        bpar_layout layout = random_layout(&random);
        bpar_distributed *array = scattered(&layout, 0);
        if (trial % 2) {
            bpar_update_halos_begin(array);
            bpar_update_halos_end(array);
        } else {
            bpar_update_halos(array);
        }
        long count;
        const bpar_local_block *blocks = bpar_local_blocks(array, &count);
        for (long i = 0; i < count; i++)
            assert_halo(&blocks[i], &layout);
        bpar_distributed_free(array);
    }
}

TEST(a_line_sends_one_element_across_each_boundary)
{
    int ranks = bpar_ranks(), neighbours = (bpar_rank() > 0) + (bpar_rank() < ranks - 1);
    bpar_layout layout = {.element_bytes = sizeof(int), .extent = {100L * ranks}, .halo = {1}};
    layout.placement = bpar_placement_blocks(1, layout.extent, &ranks);
    bpar_distributed *array = bpar_distributed_new(&layout);
    bpar_counters = (bpar_counter_set){0};
    bpar_update_halos(array);
    assert_int_equal(bpar_counters.cyclic_transfers, bpar_min(ranks - 1, 2));
    assert_int_equal(bpar_counters.bytes_sent, neighbours * sizeof(int));
    bpar_distributed_free(array);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_survive_scatter_redistribution_and_gather),
        cmocka_unit_test(halos_hold_their_owners_values),
        cmocka_unit_test(a_line_sends_one_element_across_each_boundary),
    };
    return RUN_ON_RANKS(tests);
}
