// Random programs of launches, time loops and serial edits must match their serial twins.
// Usage: random_chains_test [first seed] [programs]
#include "model.h"

#include "base/integers.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

enum { GRIDS = 4, ACTIONS = 30, LONGEST_BODY = 4 };

static unsigned seed, first_seed = 1, programs = 40;
static grid grids[GRIDS];
static long launches, refusals;

static long below(long limit)
{
    return rand_r(&seed) % limit;
}

static bool one_in(long times)
{
    return below(times) == 0;
}

static grid random_grid(int number, int dims, long side)
{
    static const char *const names[GRIDS] = {"a", "b", "c", "d"};
    if (one_in(8))
        dims = 1 + (int)below(MODEL_DIMS), side = 6;
    long size[] = {side + below(3), side + below(3), side + below(3)};
    storage kind = (storage)below(STORED_FOREIGN + dims);
    return grid_new(names[number], kind, dims, size);
}

static long extent_of(const reference *place, int dim)
{
    return place->flat ? grid_elements(place->grid) : place->grid->size[dim];
}

// Narrows the domain until the reference stays within its grid.
static void keep_inside(statement *self, const reference *place)
{
    for (int dim = 0; dim < (place->flat ? 1 : place->grid->dims); dim++) {
        const subscript *at = &place->at[dim];
        if (at->axis < 0)
            continue;
        long last = extent_of(place, dim) - 1, scale = labs(at->scale);
        long low = at->scale > 0 ? -at->offset : at->offset - last, high = low + last;
        long *begin = &self->domain.begin[at->axis], *end = &self->domain.end[at->axis];
        *begin = bpar_max(*begin, bpar_ceil_divide(low, scale));
        *end = bpar_max(*begin, bpar_min(*end, bpar_floor_divide(high, scale) + 1));
    }
}

// With `all_axes` each axis has a dimension, as a target's must. The grid has enough.
static reference random_reference(grid *it, int axes, bool all_axes, bool plain)
{
    reference place = {it, .flat = axes <= 1 && it->kind < STORED_ROWS && !plain && one_in(4)};
    int dims = place.flat ? 1 : it->dims, turn = plain && axes == dims ? 0 : (int)below(dims);
    for (int dim = 0; dim < dims; dim++) {
        int axis = (dim + turn) % dims;
        long extent = extent_of(&place, dim), scale = plain || !one_in(4) ? 1 : one_in(2) ? 2 : -1;
        if (axis >= axes || (!all_axes && !plain && one_in(5)))
            place.at[dim] = (subscript){BPAR_NO_AXIS, 0, one_in(2) ? 0 : below(extent)};
        else
            place.at[dim] = (subscript){
                axis, scale, (scale < 0 ? extent - 1 : 0) + (one_in(2) ? 0 : below(5) - 2)};
    }
    return place;
}

static grid *grid_other_than(const grid *first, const grid *second)
{
    grid *it = &grids[below(GRIDS)];
    return it == first || it == second ? grid_other_than(first, second) : it;
}

static void add_neighbour_reads(statement *self)
{
    const grid *it = self->target.grid;
    for (int dim = 0; dim < it->dims; dim++)
        if (self->target.at[dim].axis >= 0 && one_in(3))
            self->target.at[dim] = (subscript){self->target.at[dim].axis, -1, it->size[dim] - 1};
    for (int i = 0; i < self->read_count; i++) {
        self->reads[i] = self->target;
        long side = self->does == AHEAD || one_in(3) ? 1 : -1;
        for (subscript *at = self->reads[i].at; at < self->reads[i].at + it->dims; at++)
            if (at->axis == 0 || at->axis == 1)
                at->offset += side * at->scale * below(3);
    }
}

static statement random_statement(bool stencil)
{
    statement self = {.does = (operation)below(stencil ? MODIFY + 1 : GATHER), .salt = seed};
    grid *target = &grids[below(GRIDS)],
         *scratch = self.does == SCRATCH ? grid_other_than(target, NULL) : NULL;
    self.axes = one_in(4) ? (int)below(target->dims + 1) : target->dims;
    bool in_place = self.does == WAVEFRONT || self.does == AHEAD;
    self.target =
        random_reference(target, self.axes, true, stencil || in_place || self.does == COUNT);
    self.read_count = (scratch != NULL) + (int)below(MOST_READS);
    for (int i = 0; i < self.read_count; i++)
        self.reads[i] = random_reference(scratch && !i ? scratch : grid_other_than(target, scratch),
                                         self.axes, false, stencil || (scratch && !i));
    if (in_place)
        add_neighbour_reads(&self);
    for (int axis = 0; axis < self.axes; axis++) {
        self.domain.begin[axis] = one_in(3) ? below(4) : -2;
        self.domain.end[axis] = !stencil && one_in(5) ? below(8) : scratch ? 5 : 1000;
    }
    keep_inside(&self, &self.target);
    for (int i = 0; i < self.read_count; i++)
        keep_inside(&self, &self.reads[i]);
    self.loose = one_in(40);
    return self;
}

static void launch(const statement *self)
{
    launches++;
    refusals += !model_run(self);
}

static void run_time_loop(void)
{
    statement body[LONGEST_BODY];
    long length = 1 + below(LONGEST_BODY);
    for (long i = 0; i < length; i++)
        body[i] = random_statement(!one_in(10));
    for (long time = below(12); time >= 0; time--)
        for (long i = 0; i < length; i++) {
            body[i].salt++;
            launch(&body[i]);
        }
}

// Launches a statement on rows begin..end, where each reads the pivot row.
static void launch_on_rows(statement it, long pivot, long begin, long end)
{
    it.reads[0].at[0] = (subscript){BPAR_NO_AXIS, 0, pivot};
    it.domain.begin[0] = begin, it.domain.end[0] = end;
    keep_inside(&it, &it.reads[it.read_count - 1]);
    launch(&it);
}

// As in shortest paths or an elimination. The pivot row changes between its readers.
static void run_pivot_loop(grid *it)
{
    statement update = over(one_in(2) ? MODIFY : UNEVEN, it, 0), scale = over(MODIFY, it, 0);
    add_read(&update, it, 0);
    if (one_in(2))
        update.reads[update.read_count++] =
            random_reference(grid_other_than(it, NULL), update.axes, false, true);
    bool both_sides = one_in(2), scales = one_in(2);
    long first = below(it->size[0]), end = bpar_min(first + below(20), it->size[0]);
    for (long pivot = first; pivot < end; pivot++) {
        if (both_sides)
            launch_on_rows(update, pivot, 0, pivot);
        scale.domain.begin[0] = pivot, scale.domain.end[0] = pivot + 1;
        if (scales)
            launch(&scale);
        launch_on_rows(update, pivot, pivot + 1, it->size[0]);
    }
}

static void touch_element(const grid *it)
{
    long number = below(grid_elements(it));
    bool writes = one_in(2);
    bpar_acquire(grid_element(it, number), sizeof(element), writes);
    assert_int_equal(*grid_element(it, number), it->twin[number]);
    if (writes)
        *grid_element(it, number) = it->twin[number] = seed;
}

static void swap_rows(const grid *it)
{
    void **table = (void **)it->base, *held = table[0];
    long other = below(it->size[0]), row = grid_elements(it) / it->size[0];
    bpar_acquire((void *)table, it->size[0] * sizeof *table, true);
    table[0] = table[other];
    table[other] = held;
    for (long i = 0; i < row; i++) {
        element first = it->twin[i];
        it->twin[i] = it->twin[other * row + i];
        it->twin[other * row + i] = first;
    }
}

static void act(int dims, long side)
{
    long choice = below(100), number = below(GRIDS);
    grid *it = &grids[number];
    if (choice < 8) {
        run_pivot_loop(it);
    } else if (choice < 45) {
        statement one = random_statement(false);
        launch(&one);
    } else if (choice < 70) {
        run_time_loop();
    } else if (choice < 88) {
        for (long times = one_in(6) ? 60 : 1; times; times--)
            touch_element(it);
    } else if (choice < 92) {
        grid_check(it);
    } else if (choice < 96 && it->kind >= STORED_ROWS) {
        swap_rows(it);
    } else if (choice < 98) {
        grid_free(it);
        *it = random_grid((int)number, dims, side);
    } else if (choice == 98) {
        bpar_release();
    }
}

static void run_program(void)
{
    static const long longest[MODEL_DIMS] = {300, 36, 12};
    int dims = 1 + (int)below(MODEL_DIMS);
    long side = 3 + below(longest[dims - 1]);
    for (int i = 0; i < GRIDS; i++)
        grids[i] = random_grid(i, dims, side);
    for (int i = 0; i < ACTIONS; i++)
        act(dims, side);
    for (int i = 0; i < GRIDS; i++)
        grid_check(&grids[i]);
    for (int i = 0; i < GRIDS; i++)
        grid_free(&grids[i]);
    assert_false(bpar_live);
}

static unsigned program;

TEST(programs_match_their_twins)
{
    for (program = first_seed; program < first_seed + programs; program++) {
        seed = program;
        run_program();
    }
    assert_true(refusals * 10 < launches);
}

int main(int argc, char **argv)
{
    model_start();
    first_seed = argc > 1 ? strtoul(argv[1], NULL, 10) : first_seed;
    programs = argc > 2 ? strtoul(argv[2], NULL, 10) : programs;
    const struct CMUnitTest tests[] = {cmocka_unit_test(programs_match_their_twins)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (failures)
        fprintf(stderr, "the seed was %u\n", program);
    return failures;
}
