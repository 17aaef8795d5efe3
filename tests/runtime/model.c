#include "model.h"

#include <bpar/job.h>

#include "support/unit.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = MOST_READS + 1, FACTOR = 31 };

// ---- The clock ----

static const double ITERATION_SECONDS = 2e-8, READING_SECONDS = 2e-7;
static double elapsed;

// Stands in for MPI's own, so that the host's choices are the same on every machine and run.
double MPI_Wtime(void)
{
    return bpar_rank() > 0 ? PMPI_Wtime() : (elapsed += READING_SECONDS);
}

// ---- Grids ----

static int tables_of(const grid *self)
{
    return self->kind == STORED_PLANES ? 2 : self->kind == STORED_ROWS;
}

static long elements_from(const grid *self, int dim)
{
    return dim == self->dims ? 1 : self->size[dim] * elements_from(self, dim + 1);
}

long grid_elements(const grid *self)
{
    return elements_from(self, 0);
}

static void *allocate_from(const grid *self, int dim)
{
    unsigned long bytes = elements_from(self, dim) * sizeof(element);
    if (dim < tables_of(self)) {
        void **table = (void **)bpar_malloc(self->size[dim] * sizeof *table);
        for (long i = 0; i < self->size[dim]; i++)
            table[i] = allocate_from(self, dim + 1);
        return (void *)table;
    }
    if (self->kind == STORED_ZEROED)
        return bpar_calloc(1, bytes);
    // NOLINTNEXTLINE(*.UnixAPI): no grid is empty
    return memset(self->kind == STORED_FOREIGN ? malloc(bytes) : bpar_malloc(bytes), 0, bytes);
}

grid grid_new(const char *name, storage kind, int dims, const long *size)
{
    grid self = {name, kind, .dims = dims};
    memcpy(self.size, size, dims * sizeof *size);
    bpar_caller = BPAR_AWARE;
    self.base = allocate_from(&self, 0);
    self.twin = calloc(grid_elements(&self), sizeof(element));
    return self;
}

static void free_from(const grid *self, int dim, void *memory)
{
    for (long i = 0; dim < tables_of(self) && i < self->size[dim]; i++)
        free_from(self, dim + 1, ((void **)memory)[i]);
    bpar_free(memory);
}

void grid_free(grid *self)
{
    free_from(self, 0, self->base);
    free(self->twin);
}

static element *element_in(const grid *self, int tables, void *base, long number)
{
    for (int dim = 0; dim < tables; dim++) {
        base = ((void **)base)[number / elements_from(self, dim + 1)];
        number %= elements_from(self, dim + 1);
    }
    return (element *)base + number;
}

element *grid_element(const grid *self, long number)
{
    return element_in(self, tables_of(self), self->base, number);
}

void grid_check(const grid *self)
{
    if (tables_of(self))
        bpar_acquire_rows(self->base, tables_of(self), false);
    else
        bpar_acquire_object(self->base, false);
    for (long i = 0; i < grid_elements(self); i++)
        if (*grid_element(self, i) != self->twin[i])
            fail_msg("element %ld of %s is %u, not %u", i, self->name, *grid_element(self, i),
                     self->twin[i]);
}

// ---- Kernels ----

// A reference, without the host's pointers.
typedef struct {
    grid shape;
    int array, tables;
    reference place;
} operand;

typedef struct {
    statement text;
    operand target, reads[MOST_READS];
} values;

typedef struct {
    element value, power; // value + power * (what came before)
    long terms;
} result;

static element *numbered(const bpar_task *task, const operand *it, long number)
{
    return element_in(&it->shape, it->tables, task->arrays[it->array], number);
}

static element *locate(const bpar_task *task, const operand *it, const long *x)
{
    long number = 0;
    for (int dim = 0; dim < (it->place.flat ? 1 : it->shape.dims); dim++) {
        const subscript *at = &it->place.at[dim];
        number = number * it->shape.size[dim] + at->offset +
                 (at->axis < 0 ? 0 : at->scale * x[at->axis]);
    }
    return numbered(task, it, number);
}

static element mix(const bpar_task *task, const long *x, int first)
{
    const values *self = task->values;
    element value = self->text.salt + (element)(x[0] * 7 + x[1] * 11 + x[2] * 13);
    for (int i = first; i < self->text.read_count; i++)
        value = (value ^ value >> 15) * 2654435761U + *locate(task, &self->reads[i], x);
    return value;
}

static void append(result *total, element term)
{
    total->power = (total->terms++ ? total->power : 1) * FACTOR;
    total->value = total->value * FACTOR + term;
}

static void through_scratch(const bpar_task *task, const long *x)
{
    const values *self = task->values;
    long count = grid_elements(&self->reads[0].shape);
    for (long i = 0; i < count; i++)
        *numbered(task, &self->reads[0], i) = mix(task, x, 1) + i;
    *locate(task, &self->target, x) = *numbered(task, &self->reads[0], count / 2);
}

static void iterate(const bpar_task *task, const long *x)
{
    const values *self = task->values;
    result *total = task->result;
    operation does = self->text.does;
    elapsed += ITERATION_SECONDS;
    if (does == SUM)
        total->value += mix(task, x, 0);
    else if (does == TERMS && task->terms)
        ((element *)task->terms)[total->terms++] = mix(task, x, 0);
    else if (does == FOLD || does == TERMS || does == RELAY)
        append(total, mix(task, x, 0));
    else if (does == COUNT)
        ++*numbered(task, &self->target, mix(task, x, 0) % grid_elements(&self->target.shape));
    else if (does == SCRATCH)
        through_scratch(task, x);
    else if (does == GATHER)
        *locate(task, &self->target, x) =
            *numbered(task, &self->reads[1],
                      *locate(task, &self->reads[0], x) + self->reads[1].place.at[0].offset);
    else
        *locate(task, &self->target, x) =
            mix(task, x, 0) + (does == ASSIGN ? 0 : *locate(task, &self->target, x) * 3);
}

static void run(const bpar_task *task)
{
    int axes = ((const values *)task->values)->text.axes;
    bpar_block block = {{0, 0, 0}, {1, 1, 1}};
    memcpy(block.begin, task->block.begin, axes * sizeof(long));
    memcpy(block.end, task->block.end, axes * sizeof(long));
    long x[BPAR_MAX_AXES];
    for (x[0] = block.begin[0]; x[0] < block.end[0]; x[0]++)
        for (x[1] = block.begin[1]; x[1] < block.end[1]; x[1]++)
            for (x[2] = block.begin[2]; x[2] < block.end[2]; x[2]++)
                iterate(task, x);
}

static void add_part(void *total, const void *part, const void *terms)
{
    (void)terms;
    ((result *)total)->value += ((const result *)part)->value;
}

static void append_part(void *total, const void *part, const void *terms)
{
    result *so_far = total;
    const result *next = part;
    for (long i = 0; terms && i < next->terms; i++)
        append(so_far, ((const element *)terms)[i]);
    if (!terms)
        so_far->value = so_far->value * next->power + next->value;
}

static bpar_kernel kernels[OPERATION_KINDS][BPAR_MAX_AXES + 1];

static bool has_result(operation does)
{
    return does >= SUM && does <= RELAY;
}

static bpar_kernel kernel_for(operation does, int axes)
{
    bpar_order order = does == RELAY       ? BPAR_RELAY
                       : does == WAVEFRONT ? BPAR_PIPELINE
                       : does == AHEAD     ? BPAR_READS_AHEAD
                                           : BPAR_PARALLEL;
    return (bpar_kernel){does == MODIFY ? "tests/model.c:2" : "tests/model.c:1",
                         run,
                         does == SUM ? add_part : append_part,
                         axes ? order : BPAR_SINGLE,
                         axes,
                         does == SUM      ? BPAR_COMMUTATIVE
                         : does == UNEVEN ? BPAR_UNEVEN
                                          : 0,
                         sizeof(values),
                         .result_bytes = has_result(does) ? sizeof(result) : 0};
}

static void read_counters(const bpar_task *task)
{
    *(bpar_counter_set *)task->result = bpar_counters;
}

static void add_counters(void *total, const void *part, const void *terms)
{
    (void)terms;
    for (size_t i = 0; i < sizeof(bpar_counter_set) / sizeof(long); i++)
        ((long *)total)[i] += ((const long *)part)[i];
}

static const bpar_kernel census = {"tests/model.c:3",
                                   read_counters,
                                   add_counters,
                                   BPAR_PARALLEL,
                                   1,
                                   .result_bytes = sizeof(bpar_counter_set)};

bpar_counter_set model_counters(void)
{
    bpar_counter_set total = {0};
    bpar_step step = {&census, .domain.end = {bpar_ranks()}};
    bpar_synchronize();
    assert_true(bpar_launch(&(bpar_nest){&step, 1, .result = &total}));
    return total;
}

void model_start(void)
{
    bpar_register(&census, 1);
    for (int does = 0; does < OPERATION_KINDS; does++) {
        for (int axes = 0; axes <= BPAR_MAX_AXES; axes++)
            kernels[does][axes] = kernel_for(does, axes);
        bpar_register(kernels[does], BPAR_MAX_AXES + 1);
    }
    bpar_start();
}

// ---- Launches ----

typedef struct {
    values values;
    bpar_array arrays[MOST_ARRAYS];
    void *bases[MOST_ARRAYS], *twins[MOST_ARRAYS];
    bpar_access accesses[MOST_ARRAYS];
    int array_count, access_count;
} description;

static int array_for(description *self, const reference *place)
{
    const grid *it = place->grid;
    int dims = place->flat ? 1 : it->dims;
    for (int i = 0; i < self->array_count; i++)
        if (self->arrays[i].base == it->base && self->arrays[i].dims == dims)
            return i;
    bpar_array *array = &self->arrays[self->array_count];
    *array = (bpar_array){it->name, it->base, dims, tables_of(it),
                          .flags = BPAR_UNSIGNED | (self->values.text.loose ? BPAR_LOOSE : 0)};
    for (int dim = 0; dim < dims; dim++)
        array->stride[dim] = (long)sizeof(element) * (place->flat ? 1 : elements_from(it, dim + 1));
    self->bases[self->array_count] = it->base;
    self->twins[self->array_count] = it->twin;
    return self->array_count++;
}

static operand describe(description *self, const reference *place, bpar_mode mode)
{
    bpar_access *access = &self->accesses[self->access_count++];
    *access = (bpar_access){array_for(self, place), .mode = mode};
    for (int dim = 0; dim < MODEL_DIMS; dim++) {
        const subscript *at = &place->at[dim];
        bpar_span *span = &access->spans[dim];
        *span = (bpar_span){at->axis,        at->scale,      1, at->offset, at->offset,
                            -BPAR_UNBOUNDED, BPAR_UNBOUNDED, 0};
        if (mode == BPAR_PRIVATE || mode == BPAR_ACCUMULATE)
            *span = (bpar_span){BPAR_NO_AXIS, .max = place->grid->size[dim] - 1};
        else if (at->axis < 0)
            span->min = span->max = at->offset;
        if (mode == BPAR_WRITE && at->axis >= 0 && labs(at->scale) > 1)
            access->mode = BPAR_UPDATE;
    }
    return (operand){*place->grid, access->array, tables_of(place->grid), *place};
}

static void describe_all(description *self, const statement *text)
{
    operation does = text->does;
    self->values.text = *text;
    for (int i = 0; i < text->read_count; i++)
        self->values.reads[i] =
            describe(self, &text->reads[i], does == SCRATCH && !i ? BPAR_PRIVATE : BPAR_READ);
    if (does == GATHER) {
        long offset = text->reads[1].at[0].offset;
        self->accesses[1].spans[0] =
            (bpar_span){BPAR_NO_AXIS, 0, 1, offset, offset, -BPAR_UNBOUNDED, BPAR_UNBOUNDED, 1};
    }
    bool fills = does == ASSIGN || does == SCRATCH || does == GATHER;
    if (!has_result(does))
        self->values.target = describe(self, &text->target,
                                       does == COUNT ? BPAR_ACCUMULATE
                                       : fills       ? BPAR_WRITE
                                                     : BPAR_UPDATE);
}

static void run_on_twins(const description *self, result *total)
{
    values flat = self->values;
    flat.target.tables = 0;
    for (int i = 0; i < MOST_READS; i++)
        flat.reads[i].tables = 0;
    run(&(bpar_task){flat.text.domain, &flat, self->twins, total, NULL});
}

static bool launch(const description *self, result *total)
{
    const statement *text = &self->values.text;
    double row = 1;
    for (int axis = 1; axis < text->axes; axis++)
        row *= (double)(text->domain.end[axis] - text->domain.begin[axis]);
    double rows = text->axes ? (double)(text->domain.end[0] - text->domain.begin[0]) : 1;
    bpar_step step = {&kernels[text->does][text->axes],
                      text->domain,
                      20 * rows * row,
                      text->does == TERMS && text->axes ? (long)row * (long)sizeof(element) : 0,
                      self->accesses,
                      self->access_count};
    return bpar_launch(&(bpar_nest){&step, 1, self->arrays, self->array_count, NULL, 0,
                                    &self->values, has_result(text->does) ? total : NULL});
}

bool model_run(const statement *self)
{
    description nest = {0};
    describe_all(&nest, self);
    result expected = {.value = self->salt}, found = expected;
    run_on_twins(&nest, &expected);
    bool launched = launch(&nest, &found);
    if (!launched) {
        bpar_acquire_all(true);
        run(&(bpar_task){self->domain, &nest.values, nest.bases, &found, NULL});
    }
    assert_int_equal(found.value, expected.value);
    return launched;
}

static reference centred_on(grid *it)
{
    return (reference){it, false, {{0, 1, 0}, {1, 1, 0}, {2, 1, 0}}};
}

statement over(operation does, grid *target, long margin)
{
    statement self = {does, target->dims, .target = centred_on(target)};
    for (int axis = 0; axis < self.axes; axis++) {
        self.domain.begin[axis] = margin;
        self.domain.end[axis] = target->size[axis] - margin;
    }
    return self;
}

void add_read(statement *self, grid *source, long offset)
{
    self->reads[self->read_count] = centred_on(source);
    self->reads[self->read_count++].at[0].offset = offset;
}
