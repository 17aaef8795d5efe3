// Shapes, against sets of bytes.
#include "planner/shape.h"

#include "support/unit.h"

#include <string.h>

enum { ADDRESSES = 4096 };

static void mark(const bpar_strided *bytes, int dim, long start, char *counts)
{
    for (long i = 0; i < (dim == bytes->dims ? bytes->bytes : bytes->count[dim]); i++)
        if (dim == bytes->dims)
            counts[start + i]++;
        else
            mark(bytes, dim + 1, start + i * bytes->stride[dim], counts);
}

static bpar_strided random_bytes(Random *random)
{
    static const long strides[] = {240, 120, 60, 50, 12, 4};
    bpar_strided bytes = {random_between(random, 0, 500), random_between(random, 1, 14),
                          .dims = (int)random_between(random, 0, 3)};
    for (int dim = 0; dim < bytes.dims; dim++) {
        bytes.count[dim] = random_between(random, 1, 6);
        bytes.stride[dim] = strides[2 * dim + random_between(random, 0, 1)];
    }
    return bytes;
}

TEST(boxes_hold_the_bytes_and_say_whether_they_hold_more)
{
    Random random = {2};
    long exact_cases = 0;
    for (int trial = 0; trial < 2000; trial++) {
        bpar_shape shape = bpar_shape_flat(0);
        bpar_strided view = random_bytes(&random), bytes = trial % 2 ? view : random_bytes(&random);
        bpar_shape_refine(&shape, random_between(&random, -100, 900), view.stride, view.dims);
        bpar_box_vector boxes = {0};
        char wanted[ADDRESSES] = {0}, found[ADDRESSES] = {0};
        bool exact = bpar_shape_boxes(&shape, &bytes, &boxes);
        mark(&bytes, 0, bytes.start, wanted);
        BPAR_EACH (box, &boxes) {
            bpar_strided part = bpar_shape_bytes(&shape, box);
            mark(&part, 0, part.start, found);
        }
        for (long address = 0; address < ADDRESSES; address++) {
            bool in_hull = address >= bytes.start && address < bpar_strided_end(&bytes);
            assert_in_range(found[address], wanted[address] > 0,
                            exact ? wanted[address] > 0 : in_hull);
        }
        exact_cases += exact && bytes.dims > 1;
        BPAR_RELEASE(&boxes);
    }
    assert_true(exact_cases > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_hold_the_bytes_and_say_whether_they_hold_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
