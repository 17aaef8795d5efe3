#include "engine/kernels.h"

#include "base/allocate.h"
#include "base/integers.h"
#include "base/vector.h"
#include "memory/pages.h"

#include <stdbool.h>

enum { SCRATCH_ALIGNMENT = 64 };

typedef struct {
    const bpar_kernel *first;
    int count, number;
} kernel_table;

static BPAR_VECTOR(kernel_table) tables;
static BPAR_VECTOR(const bpar_kernel *) kernels;
static bool closed;

typedef struct {
    void *memory;
    long bytes;
} scratch_area;

// A kernel's nth request gets the nth area.
static BPAR_VECTOR(scratch_area) areas;
static long areas_in_use;

void bpar_register(const bpar_kernel *bpar_kernels, int bpar_count)
{
    if (closed)
        return;
    BPAR_PUSH(&tables, (kernel_table){bpar_kernels, bpar_count, (int)kernels.count});
    for (int i = 0; i < bpar_count; i++)
        BPAR_PUSH(&kernels, &bpar_kernels[i]);
}

void bpar_kernels_close(void)
{
    closed = true;
}

int bpar_kernel_count(void)
{
    return (int)kernels.count;
}

const bpar_kernel *bpar_kernel_at(int number)
{
    return kernels.items[number];
}

int bpar_kernel_number(const bpar_kernel *kernel)
{
    BPAR_EACH (table, &tables) {
        unsigned long index =
            ((unsigned long)kernel - (unsigned long)table->first) / sizeof *kernel;
        if (index < (unsigned long)table->count)
            return table->number + (int)index;
    }
    return -1;
}

void bpar_kernel_run(const bpar_kernel *kernel, const bpar_task *task)
{
    kernel->run(task);
    areas_in_use = 0;
}

void *bpar_scratch(long bpar_bytes)
{
    if (areas_in_use == areas.count)
        BPAR_PUSH(&areas, (scratch_area){0});
    scratch_area *area = &areas.items[areas_in_use++];
    if (area->bytes < bpar_bytes + SCRATCH_ALIGNMENT) {
        free(area->memory);
        area->bytes = bpar_max(bpar_bytes + SCRATCH_ALIGNMENT, area->bytes + area->bytes / 2);
        area->memory = bpar_reallocate(NULL, 1, area->bytes);
        bpar_pages_advise(bpar_range_at(area->memory, area->bytes), true);
    }
    return (char *)area->memory + bpar_modulo(-(long)area->memory, SCRATCH_ALIGNMENT);
}
