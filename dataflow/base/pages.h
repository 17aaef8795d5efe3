#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

// For memory that is read at random, where a miss in the translation buffer would cost more than
// the rest of a lookup. A small block is left alone.
static inline void buran_ask_for_huge_pages(void *memory, size_t bytes)
{
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    size_t before = (uintptr_t)memory % PAGE;
    if (bytes >= HUGE_PAGE)
        madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
}

// Zeroed memory of that kind, for g_free.
static inline void *buran_table_new(size_t bytes)
{
    void *memory = g_malloc0(bytes);
    buran_ask_for_huge_pages(memory, bytes);
    return memory;
}
