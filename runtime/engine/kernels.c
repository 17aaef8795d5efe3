#include "engine/kernels.h"

#include "base/allocate.h"
#include "base/fatal.h"
#include "base/integers.h"
#include "base/vector.h"
#include "memory/pages.h"

#include <limits.h>
#include <stdbool.h>

enum { SCRATCH_ALIGNMENT = 64 };

typedef struct {
    const bpar_kernel *first;
    int count, number;
} kernel_table;

static BPAR_VECTOR(kernel_table) tables;
static BPAR_VECTOR(const bpar_kernel *) kernels;
static bool closed;

static struct {
    void *memory;
    long bytes;
} scratch;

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

void *bpar_scratch(long bpar_bytes)
{
    if (scratch.bytes < bpar_bytes + SCRATCH_ALIGNMENT) {
        free(scratch.memory);
        scratch.bytes = bpar_max(bpar_bytes + SCRATCH_ALIGNMENT, scratch.bytes + scratch.bytes / 2);
        scratch.memory = bpar_reallocate(NULL, 1, scratch.bytes);
        bpar_pages_advise(bpar_range_at(scratch.memory, scratch.bytes), true);
    }
    return (char *)scratch.memory + bpar_modulo(-(long)scratch.memory, SCRATCH_ALIGNMENT);
}

void bpar_grow_space(bpar_reusable *bpar_this, unsigned long bpar_bytes)
{
    free(bpar_this->memory);
    bpar_this->bytes = bpar_bytes + bpar_this->bytes / 2 + SCRATCH_ALIGNMENT;
    BPAR_REQUIRE(bpar_bytes <= LONG_MAX &&
                     !posix_memalign(&bpar_this->memory, SCRATCH_ALIGNMENT, bpar_this->bytes),
                 "out of memory: a loop's iteration allocates %lu bytes", bpar_bytes);
}

void bpar_free_space(bpar_reusable *bpar_this)
{
    free(bpar_this->memory);
}
