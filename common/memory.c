#include "common/memory.h"

#include <bpar/job.h>

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *checked(void *memory, size_t bytes)
{
    if (!memory)
        bpar_fatal("out of memory for %zu bytes", bytes);
    return memory;
}

void *zeroed_new(size_t bytes)
{
    return checked(calloc(MAX(bytes, 1), 1), bytes);
}

void *aligned_new(size_t bytes)
{
    void *memory =
        checked(memalign(bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, MAX(bytes, 1)), bytes);
    if (bytes >= HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}
