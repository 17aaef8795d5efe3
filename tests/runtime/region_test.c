// Regions and lists of boxes, against a flag for each point.
#include "planner/region.h"

#include "support/unit.h"

#include <string.h>

enum { POINTS = 1296, CHANGES = 600 };

// Each has POINTS points, and lies around the origin.
static const bpar_box SPACES[] = {
    {{-600, 0, 0, 0}, {696, 1, 1, 1}},
    {{-18, -1, 0, 0}, {18, 35, 1, 1}},
    {{0, -6, 0, 0}, {9, 6, 12, 1}},
    {{-3, -3, -3, -3}, {3, 3, 3, 3}},
};

typedef struct {
    const bpar_box *space;
    char held[POINTS];
} model;

static bpar_box point_at(const bpar_box *space, long number)
{
    bpar_box point;
    for (int dim = BPAR_DIMS - 1; dim >= 0; number /= bpar_box_width(space, dim--)) {
        point.begin[dim] = space->begin[dim] + number % bpar_box_width(space, dim);
        point.end[dim] = point.begin[dim] + 1;
    }
    return point;
}

static long number_of(const bpar_box *space, const long *point)
{
    long number = 0;
    for (int dim = 0; dim < BPAR_DIMS; dim++)
        number = number * bpar_box_width(space, dim) + point[dim] - space->begin[dim];
    return number;
}

// Most are small, so that a region comes to have many.
static bpar_box random_box(Random *random, const bpar_box *space)
{
    bpar_box box;
    bool large = !random_between(random, 0, 39);
    for (int dim = 0; dim < BPAR_DIMS; dim++) {
        long most = large && random_between(random, 0, 2) ? bpar_box_width(space, dim) : 3;
        box.begin[dim] = random_between(random, space->begin[dim], space->end[dim] - 1);
        box.end[dim] = bpar_min(box.begin[dim] + random_between(random, 1, most), space->end[dim]);
    }
    return box;
}

// Fails if the boxes overlap.
static model model_of(const bpar_box *space, const bpar_box *boxes, long count)
{
    model self = {.space = space};
    for (long i = 0; i < count; i++) {
        assert_false(bpar_box_empty(&boxes[i]));
        for (long n = 0; n < bpar_box_elements(BPAR_DIMS, &boxes[i]); n++) {
            bpar_box point = point_at(&boxes[i], n);
            assert_true(bpar_boxes_meet(&point, space));
            assert_int_equal(self.held[number_of(space, point.begin)]++, 0);
        }
    }
    return self;
}

// The points of `box` whose flag is `held`.
static model part_of(const model *self, const bpar_box *box, bool held)
{
    model part = model_of(self->space, box, 1);
    for (long n = 0; n < POINTS; n++)
        part.held[n] = (char)(part.held[n] && self->held[n] == held);
    return part;
}

static void assert_holds(const bpar_box_vector *boxes, const model *wanted)
{
    model found = model_of(wanted->space, boxes->items, boxes->count);
    assert_memory_equal(found.held, wanted->held, POINTS);
}

static void check_list(const bpar_region *region, const model *wanted)
{
    bpar_box_vector boxes = {0};
    bpar_region_list(region, &boxes);
    assert_int_equal(boxes.count, region->count);
    assert_holds(&boxes, wanted);
    bpar_box hull = {0}, found = bpar_region_hull(region);
    BPAR_EACH (box, &boxes) {
        bpar_box_enclose(&hull, box);
        assert_true(box == boxes.items ||
                    number_of(wanted->space, box[-1].begin) < number_of(wanted->space, box->begin));
    }
    assert_memory_equal(&found, &hull, sizeof hull);
    BPAR_RELEASE(&boxes);
}

static void check_queries(const bpar_region *region, const model *wanted, const bpar_box *box)
{
    model inside = part_of(wanted, box, true), outside = part_of(wanted, box, false);
    bpar_box_vector parts = {0};
    bpar_region_collect(region, box, &parts);
    assert_holds(&parts, &inside);
    assert_int_equal(bpar_region_meets(region, box), parts.count > 0);
    parts.count = 0;
    BPAR_PUSH(&parts, *box);
    bpar_region_exclude(region, &parts);
    assert_holds(&parts, &outside);
    assert_int_equal(bpar_region_covers(region, box), parts.count == 0);
    BPAR_RELEASE(&parts);
}

static void change(bpar_region *region, model *wanted, const bpar_box *box, bool adds)
{
    (adds ? bpar_region_add : bpar_region_remove)(region, box);
    model changed = model_of(wanted->space, box, 1);
    for (long n = 0; n < POINTS; n++)
        wanted->held[n] = (char)(changed.held[n] ? adds : wanted->held[n]);
}

// Returns the most boxes that the region had. Its twin has the same ones, split elsewhere.
static long follow_model(Random *random, const bpar_box *space)
{
    bpar_region region = {0};
    model wanted = {.space = space};
    long most = 0;
    for (int turn = 0; turn < CHANGES; turn++) {
        bpar_box box = random_box(random, space), query = random_box(random, space);
        bool adds = random_between(random, 0, 1);
        bpar_region twin = {0}, before = bpar_region_copy(&region);
        bpar_box_vector boxes = {0};
        bpar_region_list(&region, &boxes);
        bpar_region_unite(&twin, &boxes);
        model earlier = wanted;
        change(&twin, &wanted, &box, adds);
        change(&region, &wanted, &box, adds);
        assert_true(bpar_region_same(&region, &twin));
        assert_int_equal(bpar_region_same(&region, &before),
                         memcmp(earlier.held, wanted.held, POINTS) == 0);
        check_list(&region, &wanted);
        check_queries(&region, &wanted, &query);
        check_queries(&before, &earlier, &box);
        most = bpar_max(most, region.count);
        BPAR_RELEASE(&boxes);
        bpar_region_release(&before);
        bpar_region_release(&twin);
    }
    bpar_region_release(&region);
    return most;
}

TEST(a_region_follows_its_model_whatever_its_history)
{
    Random random = {1};
    for (size_t i = 0; i < sizeof SPACES / sizeof *SPACES; i++)
        assert_true(follow_model(&random, &SPACES[i]) > 40);
}

TEST(a_list_loses_holes_and_keeps_to_limits)
{
    Random random = {2};
    const bpar_box *space = &SPACES[3];
    bpar_box_vector boxes = {0};
    BPAR_PUSH(&boxes, *space);
    model wanted = model_of(space, space, 1);
    for (int turn = 0; turn < 100; turn++) {
        bpar_box hole = random_box(&random, space);
        model lost = part_of(&wanted, &hole, true);
        assert_int_equal(bpar_any_box_meets(&boxes, &hole), memchr(lost.held, 1, POINTS) != NULL);
        bpar_boxes_remove(&boxes, &hole);
        for (long n = 0; n < POINTS; n++)
            wanted.held[n] = (char)(wanted.held[n] && !lost.held[n]);
        assert_holds(&boxes, &wanted);
    }
    const bpar_box halves[] = {{{-3, 0, -2, -3}, {0, 2, 3, 3}}, {{0, 0, -2, -3}, {3, 2, 3, 3}}};
    wanted = part_of(&wanted, &(bpar_box){{-3, 0, -2, -3}, {3, 2, 3, 3}}, true);
    bpar_boxes_restrict(&boxes, halves, 2);
    assert_true(boxes.count > 0);
    assert_holds(&boxes, &wanted);
    BPAR_RELEASE(&boxes);
}

TEST(neighbours_merge)
{
    for (size_t i = 0; i < sizeof SPACES / sizeof *SPACES; i++) {
        bpar_region region = {0};
        for (long number = 0; number < POINTS; number++) {
            bpar_box point = point_at(&SPACES[i], number);
            bpar_region_add(&region, &point);
        }
        assert_int_equal(region.count, 1);
        bpar_region_release(&region);
    }
}

TEST(pruning_keeps_the_largest_boxes)
{
    bpar_region region = {0};
    bpar_box rows[20];
    for (long i = 0; i < 20; i++) {
        rows[i] = (bpar_box){{2 * i}, {2 * i + 1, 1 + i * 7 % 20, 1, 1}};
        bpar_region_add(&region, &rows[i]);
    }
    bpar_region_keep_largest(&region, 5);
    for (long i = 0; i < 20; i++)
        assert_int_equal(bpar_region_covers(&region, &rows[i]), rows[i].end[1] > 15);
    bpar_region_release(&region);
}

TEST(a_board_of_many_squares_is_cut_out_and_filled_again)
{
    enum { SIDE = 256, SQUARES = SIDE * SIDE };
    const bpar_box board = {{0}, {SIDE, SIDE, 1, 1}};
    bpar_region region = {0};
    bpar_region_add(&region, &board);
    for (long number = 0; number < SQUARES; number++) {
        bpar_box square = point_at(&board, number);
        if ((square.begin[0] + square.begin[1]) % 2)
            bpar_region_remove(&region, &square);
    }
    assert_int_equal(region.count, SQUARES / 2);
    bpar_box_vector gaps = {0};
    BPAR_PUSH(&gaps, board);
    bpar_region_exclude(&region, &gaps);
    assert_int_equal(gaps.count, SQUARES / 2);
    bpar_region squares = bpar_region_copy(&region);
    bpar_region_unite(&region, &gaps);
    assert_true(bpar_region_covers(&region, &board));
    BPAR_EACH (gap, &gaps)
        assert_false(bpar_region_meets(&squares, gap));
    bpar_region_remove(&squares, &board);
    assert_int_equal(squares.count, 0);
    bpar_region_release(&squares);
    BPAR_RELEASE(&gaps);
    bpar_region_release(&region);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_follows_its_model_whatever_its_history),
        cmocka_unit_test(a_list_loses_holes_and_keeps_to_limits),
        cmocka_unit_test(neighbours_merge),
        cmocka_unit_test(pruning_keeps_the_largest_boxes),
        cmocka_unit_test(a_board_of_many_squares_is_cut_out_and_filled_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
